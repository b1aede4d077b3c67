"""Excluding a player. An exclusion starts at once and can be lengthened. A self-exclusion is never lifted."""

from datetime import datetime, timedelta

from django.db import transaction

from core.errors import Invalid, Refusal
from core.events.models import Event
from core.formats import Json, timestamp_or_none
from operators.admin.access import COMPLIANCE, MANAGER
from operators.admin.display import url_of, when
from operators.approvals.deciding import Change, request_approval
from operators.approvals.kinds import Kind, register
from operators.approvals.models import Approval
from wallets.event_kinds import EXCLUSION_KEPT, EXCLUSION_LIFTED, EXCLUSION_SET
from wallets.models import Player
from wallets.protection.limits import COOLING_OFF
from wallets.protection.models import Exclusion, Source
from wallets.protection.policy import require_real
from wallets.protection.revisions import revise_player
from wallets.reasons import record_with_reason

MAX_DAYS = 3650
LIFETIME = timedelta(days=150 * 365)


@transaction.atomic
def exclude(
    *, player: Player, source: str, until: datetime | None, reason: str = "", actor: str, now: datetime
) -> None:
    """Excludes the player until then, or with no end. If this source's exclusion is longer, only records it."""
    if until and until <= now:
        raise Invalid({"until": "Must be in the future."})
    if until and until - now > LIFETIME:  # 9999-12-31 stands for no end, and some time zones cannot show it
        until = None
    require_real(player)
    for each in _lock_with_twins(player):
        if longer := covering(each, source, until):
            if longer.ends_at != until:
                kept = EXCLUSION_KEPT(*_terms(longer), requested_until=timestamp_or_none(until))
                record_with_reason(each, kept, reason=reason, actor=actor, now=now, subject=longer.id)
            continue
        held = each.exclusions.filter(source=source).first()
        started_at = held.started_at if held and held.holds_at(now) else now
        exclusion, _ = each.exclusions.update_or_create(
            source=source, defaults={"operator_id": each.operator_id, "started_at": started_at, "ends_at": until}
        )
        made = EXCLUSION_SET(*_terms(exclusion))
        record_with_reason(each, made, reason=reason, actor=actor, now=now, subject=exclusion.id)


def covering(player: Player, source: str, until: datetime | None) -> Exclusion | None:
    """Returns this source's exclusion if it already lasts until then."""
    held = player.exclusions.filter(source=source).first()
    return held if held and (held.ends_at is None or (until and until <= held.ends_at)) else None


@transaction.atomic
def lift_exclusion(*, player: Player, reason: str = "", actor: str, now: datetime) -> Approval | None:
    """Ends the operator's exclusion a day from now. Repeating it is harmless.

    One with no stated source may be the player's own, so for that it returns the request that staff must approve.
    """
    _end_in_a_day(player, Source.OPERATOR, reason, actor, now)
    held = {exclusion.source: exclusion for exclusion in player.exclusions.all() if exclusion.holds_at(now)}
    if held.keys() == {Source.PLAYER}:
        raise Refusal("self_exclusion_stands", "The player excluded themselves, which nobody can shorten.")
    if not (unstated := held.get(Exclusion.UNSTATED)) or not unstated.holds_at(now + COOLING_OFF):
        return None
    ends = when(unstated.ends_at, player.operator) if unstated.ends_at else "Never"
    return request_approval(
        kind=LIFTING,
        operator=player.operator,
        title=f"End the exclusion of {player} early",
        changes=[
            Change("Ends", ends, "24 hours after approval"),
            Change("Source", "", "Not stated. Do not approve if the player asked for this exclusion."),
        ],
        payload={"exclusion": str(unstated.id)},
        reason=reason or "Requested through the API.",
        link=url_of(player),
        repeatable=True,
        actor=actor,
        now=now,
    )


def _lift_unstated(approval: Approval, now: datetime) -> None:
    player = Exclusion.objects.get(pk=approval.payload["exclusion"]).player
    _end_in_a_day(player, Exclusion.UNSTATED, approval.reason, approval.requested_by, now)


def _history_length(payload: Json) -> int:
    """Counts the exclusion's events, so that any exclusion sent after the request supersedes it."""
    twins = Exclusion.objects.get(pk=payload["exclusion"]).player.with_twins()
    list(Player.objects.filter(pk__in=[each.pk for each in twins]).order_by("pk").select_for_update(no_key=True))
    return Event.objects.filter(subject=payload["exclusion"]).count()


LIFTING = register(Kind(name="exclusion", approvers=(COMPLIANCE, MANAGER), apply=_lift_unstated, basis=_history_length))


def _end_in_a_day(player: Player, source: str, reason: str, actor: str, now: datetime) -> None:
    for exclusion in Exclusion.objects.filter(player__in=_lock_with_twins(player), source=source):
        if exclusion.holds_at(now + COOLING_OFF):
            exclusion.ends_at = now + COOLING_OFF
            exclusion.save(update_fields=["ends_at"])
            lifted = EXCLUSION_LIFTED(*_terms(exclusion))
            record_with_reason(exclusion.player, lifted, reason=reason, actor=actor, now=now, subject=exclusion.id)


def _lock_with_twins(player: Player) -> list[Player]:
    """Locks the accounts whose ids differ only in case. They are one person, and share their exclusions."""
    for each in (players := player.with_twins()):
        revise_player(each)
    return players


def _terms(exclusion: Exclusion) -> tuple[str, str | None, bool]:
    """Returns an event's `source`, `until` and `source_stated`."""
    return exclusion.public_source, timestamp_or_none(exclusion.ends_at), exclusion.source != Exclusion.UNSTATED
