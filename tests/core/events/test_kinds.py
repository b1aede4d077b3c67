import json
import lzma
import re
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta, timezone
from typing import get_args
from uuid import UUID

import pytest
from msgspec import Struct, structs

from core.events.journal import record
from core.events.kinds import KINDS, Body, EventKind, Money, event_kind
from core.events.models import Event
from tests.frozen.freeze import FROZEN
from tests.rig.casino import by_test
from tests.rig.events import undeclared
from tests.rig.installation import ROOT


@pytest.fixture
def tip_given():
    @event_kind("tip.given", "Dealer tipped")
    def TIP_GIVEN(table: UUID, currency: str, amount: Money, from_: datetime, note: str = "") -> None: ...

    yield TIP_GIVEN
    del KINDS[TIP_GIVEN]


def test_a_new_kind_is_one_declaration_and_one_call(casino, staff, tip_given):
    table, noon = casino.table(), datetime(2026, 1, 31, 14, tzinfo=timezone(timedelta(hours=2)))
    event = record(casino.operator.stream, tip_given(table.id, "EUR", 250, noon), **by_test())
    assert event.body == {
        "table": str(table.id),
        "currency": "EUR",
        "amount": 250,
        "from": "2026-01-31T12:00:00.000000Z",
    }
    page = staff("compliance").read(Event.objects.get(kind=tip_given))
    assert "Dealer tipped" in page and f"Table {table.name}" in page and "€2.50" in page


def test_a_name_is_declared_once():
    with pytest.raises(ValueError, match=r"bet\.placed is declared twice"):
        EventKind("bet.placed", Body)


def test_a_page_shows_any_kind_whatever_its_body_holds(casino, staff):
    officer = staff("compliance")
    for kind in ("of.later_release", *KINDS):
        odd = dict.fromkeys(("player", "amount", "ends_at", "deadline", "commitment"), "odd") if kind in KINDS else {}
        record(casino.operator.stream, undeclared(kind, novelty=7, **odd), **by_test())
    for event in Event.objects.filter(canonical__contains="novelty"):
        assert "Novelty 7" in officer.read(event), event


@pytest.mark.parametrize("path", sorted(FROZEN.rglob("sqlite.xz")), ids=lambda path: path.parent.name)
def test_every_event_that_a_release_stored_is_read_by_its_kind(path, tmp_path):
    (stored := tmp_path / "stored").write_bytes(lzma.decompress(path.read_bytes()))
    with closing(sqlite3.connect(stored)) as database:
        texts = [text for (text,) in database.execute("SELECT canonical FROM events_event")]
    assert texts
    for text in texts:
        kind = KINDS[json.loads(text)["kind"]]
        assert isinstance(kind.read(Event(canonical=text)), kind.body)


def fields_of(hint):
    """Lists a body's fields as docs/events.md does."""
    if not (isinstance(hint, type) and issubclass(hint, Struct)):
        return "".join(map(fields_of, get_args(hint)))
    return ", ".join(
        f"`{field.encode_name}`{'' if field.required else '?'}"
        + (f" ({own})" if (own := fields_of(field.type)) else "")
        for field in structs.fields(hint)
    )


def test_the_manual_lists_every_kind_with_its_fields():
    rows = re.findall(r"^\| (`.*?) \| (.*?) ?\|", (ROOT / "docs/events.md").read_text(), re.MULTILINE)
    listed = {kind: fields for kinds, fields in rows for kind in re.findall("`(.*?)`", kinds)}
    assert listed == {kind.name: fields_of(kind.body) for kind in KINDS.values()}
