"""Erasing a player's personal data. No event holds any, so every chain still verifies.

The operator's id for the player stays, with their limits, exclusions, rounds and money. An app that keeps details of
its own, or a reason to wait, says so in a module named `erasure`.
"""

from collections.abc import Callable
from datetime import datetime

from django.db import transaction

from core.errors import Refusal
from core.events.journal import record
from core.locking import lock
from operators.reasons import parse_reason
from wallets.event_kinds import PLAYER_ERASED, PLAYER_ERASURE_CANCELLED, PLAYER_ERASURE_HELD
from wallets.models import Player
from wallets.protection.models import WaitingErasure
from wallets.reasons import record_with_reason

Hold = Callable[[Player, datetime], str]
Preparation = Callable[[Player, str, datetime], None]
Step = Callable[[Player], None]


_HOLDS: dict[str, Hold] = {}
_PREPARATIONS: list[Preparation] = []
_STEPS: list[Step] = []


def erasure_hold(name: str) -> Callable[[Hold], Hold]:
    """Registers a function that says why erasure must wait, or returns "". Starting a hold must lock the player."""

    def register(hold: Hold) -> Hold:
        _HOLDS[name] = hold
        return hold

    return register


def before_erasure(prepare: Preparation) -> Preparation:
    """Registers a function to run first, with no lock held. It takes the player, the actor and the time."""
    _PREPARATIONS.append(prepare)
    return prepare


def erasure_step(step: Step) -> Step:
    """Registers a function that blanks an app's data about the player, under the player's lock."""
    _STEPS.append(step)
    return step


def holds_on(player: Player, now: datetime) -> dict[str, str]:
    """Returns the reason for each hold in force, by its name."""
    return {name: reason for name, hold in _HOLDS.items() if (reason := hold(player, now))}


def pending_erasure(player: Player) -> WaitingErasure | None:
    return WaitingErasure.objects.filter(player=player).first()


def erase_player(*, player: Player, actor: str, now: datetime) -> list[str]:
    """Erases the player now, or returns the holds that delay it until a worker finishes it. Repeats are harmless.

    Accounts whose ids differ only in case are one person, so all of them are erased.
    """
    return sorted({hold for each in player.with_twins() for hold in _erase(each, actor, now)})


def _erase(player: Player, actor: str, now: datetime, *, only_if_pending: bool = False) -> list[str]:
    if not holds_on(player, now):
        for prepare in _PREPARATIONS:
            prepare(player, actor, now)
    with transaction.atomic():
        lock(player)
        if only_if_pending and not pending_erasure(player):  # it was cancelled, or another worker finished it
            return []
        if holds := list(holds_on(player, now)):
            if WaitingErasure.objects.get_or_create(player=player, defaults={"asked_by": actor, "asked_at": now})[1]:
                record(player.stream, PLAYER_ERASURE_HELD(holds), actor=actor, now=now)
            return holds
        for name in Player.PERSONAL_DETAILS:
            setattr(player, name, "")
        player.erased_at = now
        player.save(update_fields=[*Player.PERSONAL_DETAILS, "erased_at"])
        for step in _STEPS:
            step(player)
        WaitingErasure.objects.filter(player=player).delete()
        record(player.stream, PLAYER_ERASED(), actor=actor, now=now)
    return []


@transaction.atomic
def cancel_erasure(*, player: Player, reason: str, actor: str, now: datetime) -> None:
    lock(player)
    if not (pending := pending_erasure(player)):
        raise Refusal("erasure_not_pending", "This player's erasure has already been finished or cancelled.")
    pending.delete()
    record_with_reason(player, PLAYER_ERASURE_CANCELLED(), reason=parse_reason(reason), actor=actor, now=now)


def finish_waiting_erasures(*, now: datetime) -> None:
    for waiting in WaitingErasure.objects.select_related("player"):
        if not holds_on(waiting.player, now):
            _erase(waiting.player, waiting.asked_by, now, only_if_pending=True)
