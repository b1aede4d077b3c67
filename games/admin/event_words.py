"""Describes an event for the back office, with names for ids, amounts in major units, and old and new values."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import cache
from typing import Any
from uuid import UUID

from django.contrib import admin
from django.db.models import Model, UUIDField
from django.utils.text import capfirst

from core.events.models import Event
from core.formats import Json
from games.admin.cards import cards
from games.models import Bet, Round, RuleVersion, Session, Table
from games.play.protection import REGULATOR_IDS
from games.tables.wording import RULE_LABELS, rule_text
from operators.admin.access import EVERYONE
from operators.admin.display import NOTHING, actor_name, code, joined, link, when, yes_no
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
_LABELS = {
    "min_bet": "Minimum bet",
    "max_bet": "Maximum bet",
    "least_rtp": "Minimum RTP",
    "stop": "Suspension",
} | RULE_LABELS
ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z")
_FREE_TEXT = ("reason", "note", "name", "reference", "client_seed", "label", "player_id", *REGULATOR_IDS)
# Titles for the kinds whose own names would not tell a manager what happened.
_TITLES = {
    "actions.limited": "Actions withheld by a limit",
    "actions.withheld": "Actions withheld for lack of funds",
    "adjustment.made": "Balance adjusted",
    "approval.approved": "Request approved",
    "approval.rejected": "Request rejected",
    "approval.requested": "Approval requested",
    "approval.stale": "Request superseded or expired",
    "counter.held": "Card counter held to the minimum bet",
    "counter.released": "Card counter's hold lifted",
    "delivery.resolved": "Undelivered payment resolved",
    "dispute.exported": "Dispute's PDF downloaded",
    "dispute.noted": "Note added to a dispute",
    "dispute.remedy_proposed": "Refund or void proposed in a dispute",
    "dispute.rounds_changed": "Dispute's rounds changed",
    "dispute.shoe_retired": "Shoe retired for a dispute",
    "exclusion.kept": "Shorter exclusion requested",
    "exclusion.set": "Player excluded",
    "full_check.requested": "Full integrity check started",
    "key.bound": "API key's addresses changed",
    "key.issued": "API key issued",
    "key.revoked": "API key revoked",
    "key.rotated": "API key rotated",
    "limit.reached": "Player limit reached",
    "limit.set": "Player limit set",
    "login.succeeded": "Logged in",
    "money.adjustment": "Adjustment",
    "money.deposit": "Deposit",
    "money.payout": "Payout",
    "money.refund": "Stake refunded",
    "money.stake": "Stake",
    "money.withdrawal": "Withdrawal",
    "origins.changed": "Allowed sites changed",
    "pack.exported": "Certification pack downloaded",
    "pack.requested": "Certification pack requested",
    "play.stopped": "Play suspended",
    "player.erasure_cancelled": "Player's erasure cancelled",
    "player.erasure_held": "Player's erasure postponed",
    "profile.changed": "Jurisdiction profile changed",
    "reason.given": "Reason for a change to a player",
    "retirement.ordered": "Shoe's retirement ordered",
    "two_factor.set": "Two-factor login set up",
    "void.ordered": "Round voided by staff",
    "webhook.rotated": "Webhook's secret replaced",
    "win.large": "Large win",
    "win_threshold.changed": "Large-win threshold changed",
}


def what(event: Event) -> str:
    return _TITLES.get(event.kind) or capfirst(re.sub("[._]", " ", event.kind))


def why(event: Event) -> str | None:
    return event.body.get("reason") or event.body.get("note") or None


class EventWords:
    """Describes some events. However many they are, it reads the rows that they name in one query for each model."""

    def __init__(self, events: Iterable[Event]) -> None:
        self._ids = {UUID(found[0]) for event in events for found in ID.finditer(event.canonical)}
        self._rows = cache(self._read)
        self.actor_name = cache(actor_name)

    def concerning(self, event: Event) -> str | None:
        stream, _, pk = event.stream_id.partition("/")
        if stream == "player":
            return self._named(Player, UUID(pk))
        if staff := event.body.get("staff"):
            return self.actor_name(staff)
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
        return next(filter(None, (self._named(model, event.subject) for model in (*own, *_SUBJECTS))), None)

    def details(self, event: Event) -> list[tuple[str, object]]:
        """Returns the labelled values of the body, apart from those that `changes` compares."""
        compared = ("old", "new") if _compares(event.body) else ()
        return list(self._pairs({key: value for key, value in event.body.items() if key not in compared}, None))

    def changes(self, event: Event) -> list[tuple[str, object, object]]:
        """Returns rows of a label, the old value and the new one."""
        body: Json = event.body
        currency, old, new = body.get("currency"), body.get("old") or {}, body.get("new") or {}
        return [
            (_label(key), self._value(key, old.get(key), currency), self._value(key, new.get(key), currency))
            for key in (old | new if _compares(body) else ())
            if old.get(key) != new.get(key)
        ]

    def _pairs(self, values: Json, currency: str | None, prefix: str = "") -> Iterator[tuple[str, object]]:
        currency = values.get("currency", currency)
        for key, value in values.items():
            if key == "entries":
                yield from (
                    (f"{capfirst(name)} account", self._value(key, each, currency)) for name, each in value.items()
                )
            elif isinstance(value, dict) and key not in RULE_LABELS:
                yield from self._pairs(value, currency, "" if key == "rules" else f"{prefix}{_label(key)}: ")
            elif isinstance(value, list) and value and isinstance(value[0], dict):
                for number, each in enumerate(value, 1):
                    yield from self._pairs(each, currency, f"{prefix}{_label(key).removesuffix('s')} {number}: ")
            else:
                yield prefix + _label(key), self._value(key, value, currency)

    def _value(self, key: str, value: Any, currency: str | None) -> object:
        if key == "cards" and isinstance(value, list):
            return cards(each[-1] if isinstance(each, list) else each for each in value)
        if isinstance(value, list):
            return joined(self._value(key, each, currency) for each in value) or NOTHING
        if key in RULE_LABELS and (text := rule_text(key, value)):
            return text
        if isinstance(value, dict):
            return joined(joined(pair, ": ") for pair in self._pairs(value, currency))
        if isinstance(value, bool):
            return yes_no(value)
        if isinstance(value, int) and currency and _MONEY.fullmatch(key):
            return money(value, currency)
        if isinstance(value, str) and key not in _FREE_TEXT:
            return self._text(key, value)
        return NOTHING if value in (None, "") else value

    def _text(self, key: str, value: str) -> object:
        if ID.fullmatch(value):
            return (key in _NAMED and self._named(_NAMED[key], UUID(value))) or code(value)
        if _TIME.fullmatch(value):
            with suppress(ValueError, OverflowError):  # an operator's own text may look like a time
                return when(datetime.fromisoformat(value))
        if key == "staff" or key.endswith("_by"):
            return self.actor_name(value)
        return code(value) if re.fullmatch("[0-9a-f]{64}", value) else value or NOTHING

    def _named(self, model: type[Model], pk: UUID) -> str | None:
        row = self._rows(model).get(pk)
        return link(row, admin.site.get_model_admin(model).title_of(row)) if row else None  # type: ignore[attr-defined]

    def _read(self, model: type[Model]) -> dict[UUID, Model]:
        rows = model._default_manager.all()
        in_titles = [field.name for field in model._meta.fields if field.name in ("player", "table")]
        return (rows.select_related(*in_titles) if in_titles else rows).in_bulk(self._ids)


def _compares(body: Json) -> bool:
    return all(isinstance(body.get(age) or {}, dict) for age in ("old", "new"))


def _label(key: str) -> str:
    return _LABELS.get(key) or key.replace("_", " ").capitalize()
