"""An event in words: names for ids, major units for amounts, and old against new."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any
from uuid import UUID

from django.contrib import admin
from django.db.models import Model, UUIDField
from django.utils.text import capfirst

from events.formats import Json
from events.models import Event
from games.admin.cards import cards
from games.models import Bet, Round, RuleVersion, Session, Table
from games.tables.wording import RULE_LABELS, rule_text
from operators.admin.access import EVERYONE
from operators.admin.display import NOTHING, actor_name, code, joined, link, when
from operators.approvals.models import Approval
from operators.models import Operator
from wallets.admin.money import money
from wallets.models import Adjustment, Player, Transfer

_SUBJECTS: tuple[type[Model], ...] = (Round, Table, Approval, Session, Player, Adjustment, Operator)
_NAMED: dict[str, type[Model]] = {
    "table": Table,
    "player": Player,
    "round": Round,
    "bet": Bet,
    "session": Session,
    "transfer": Transfer,
    "version": RuleVersion,
}
_MONEY = re.compile(r"amount|balance.*|m(in|ax)_bet|chips|.*staked|.*returned|entries|difference")
_LABELS = {"min_bet": "Least bet", "max_bet": "Greatest bet"} | RULE_LABELS
ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z")
_FREE_TEXT = ("reason", "note", "name", "reference", "client_seed", "label")


def what(event: Event) -> str:
    return "Large win" if event.kind == "win.large" else capfirst(re.sub("[._]", " ", event.kind))


def why(event: Event) -> str | None:
    return event.body.get("reason") or event.body.get("note") or None


def concerning(event: Event) -> str | None:
    stream, _, pk = event.stream_id.partition("/")
    if stream == "player":
        return _named(Player, UUID(pk))
    if staff := event.body.get("staff"):
        return actor_name(staff)
    if not event.subject:
        return None
    # A higher app's events start with the name of its model, as `dispute.opened` does.
    own = [
        model
        for model, pages in admin.site._registry.items()
        if event.kind.startswith(f"{model._meta.model_name}.")
        and isinstance(model._meta.pk, UUIDField)
        and set(getattr(pages, "roles", ())) == set(EVERYONE)
    ]
    return next(filter(None, (_named(model, event.subject) for model in (*own, *_SUBJECTS))), None)


def details(event: Event) -> list[tuple[str, object]]:
    """All that `changes` does not give."""
    compared = ("old", "new") if _compares(event.body) else ()
    return list(_pairs({key: value for key, value in event.body.items() if key not in compared}, None))


def changes(event: Event) -> list[tuple[str, object, object]]:
    """A label, the old value and the new."""
    body: Json = event.body
    currency, old, new = body.get("currency"), body.get("old") or {}, body.get("new") or {}
    return [
        (_label(key), _value(key, old.get(key), currency), _value(key, new.get(key), currency))
        for key in (old | new if _compares(body) else ())
        if old.get(key) != new.get(key)
    ]


def _compares(body: Json) -> bool:
    return all(isinstance(body.get(age) or {}, dict) for age in ("old", "new"))


def _pairs(values: Json, currency: str | None, prefix: str = "") -> Iterator[tuple[str, object]]:
    currency = values.get("currency", currency)
    for key, value in values.items():
        if key == "entries":
            yield from ((f"{capfirst(name)} account", _value(key, each, currency)) for name, each in value.items())
        elif isinstance(value, dict) and key not in RULE_LABELS:
            yield from _pairs(value, currency, "" if key == "rules" else f"{prefix}{_label(key)}: ")
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            for number, each in enumerate(value, 1):
                yield from _pairs(each, currency, f"{prefix}{_label(key).removesuffix('s')} {number}: ")
        else:
            yield prefix + _label(key), _value(key, value, currency)


def _label(key: str) -> str:
    return _LABELS.get(key) or key.replace("_", " ").capitalize()


def _value(key: str, value: Any, currency: str | None) -> object:
    if key == "cards" and isinstance(value, list):
        return cards(each[-1] if isinstance(each, list) else each for each in value)
    if isinstance(value, list):
        return joined(_value(key, each, currency) for each in value) or NOTHING
    if key in RULE_LABELS and (text := rule_text(key, value)):
        return text
    if isinstance(value, dict):
        return joined(joined(pair, ": ") for pair in _pairs(value, currency))
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if isinstance(value, int) and currency and _MONEY.fullmatch(key):
        return money(value, currency)
    if isinstance(value, str) and key not in _FREE_TEXT:
        return _text(key, value)
    return NOTHING if value in (None, "") else value


def _text(key: str, value: str) -> object:
    if ID.fullmatch(value):
        return (key in _NAMED and _named(_NAMED[key], UUID(value))) or code(value)
    if _TIME.fullmatch(value):
        return when(datetime.fromisoformat(value))
    if key == "staff" or key.endswith("_by"):
        return actor_name(value)
    return code(value) if re.fullmatch("[0-9a-f]{64}", value) else value or NOTHING


def _named(model: type[Model], pk: UUID) -> str | None:
    row = model._default_manager.filter(pk=pk).first()
    return link(row, admin.site.get_model_admin(model).title_of(row)) if row else None  # type: ignore[attr-defined]
