"""The standing watch. Each run takes up its duties where the last one stopped, and does a bounded amount of each."""

import logging
from datetime import datetime, timedelta

from django.urls import reverse

from audit.integrity import structure
from audit.integrity.code_check import check_code
from audit.integrity.verification import check_whole
from audit.integrity.walk import BATCH, Stretch, sealed_size, walk_leaves
from audit.log.sealing import seal
from audit.models import Watch
from audit.replay.history import replay_rounds
from audit.verifier.differences import Check, Difference
from events.journal import SERVER
from games.models import Round
from games.stops.orders import stop_for_failed_integrity
from operators.alerts.raising import raise_alert, resolve_alert
from operators.workers import one_at_a_time

logger = logging.getLogger(__name__)
Duty = Watch.Duty

MOST_LEAVES = {Duty.NEW: 100 * BATCH, Duty.PATROL: 10 * BATCH}  # in one run
DAILY = timedelta(days=1)


@one_at_a_time
def keep_watch(*, now: datetime) -> None:
    new, patrol, code = (Watch.objects.get_or_create(duty=duty)[0] for duty in (Duty.NEW, Duty.PATROL, Duty.CODE))
    if _is_due(code, now):
        check_code(actor=SERVER, now=now)
    _do(new, now)
    if patrol.leaves or patrol.fault or _is_due(patrol, now):
        _do(patrol, now)


def _is_due(watch: Watch, now: datetime) -> bool:
    return not watch.checked_at or watch.checked_at + DAILY <= now


def _do(watch: Watch, now: datetime) -> None:
    key = f"record-broken-{watch.duty}"
    try:
        if watch.duty == Duty.NEW:
            seal(now=now)  # so that a sealer that refuses to go on is noticed
        is_done = _walk(watch, now)
        if is_done and watch.duty == Duty.PATROL:
            structure.check_streams()
            check_whole()
            watch.leaves = 0
    except Difference as difference:
        logger.error("The record is broken: %s: %s", difference.check, difference)
        if not watch.fault:  # once: a break in old history cannot be mended, and staff must be able to resume
            stop_for_failed_integrity(reason="The audit trail fails its checks.", now=now)
        # The place may be another operator's, so staff are told only which check failed.
        watch.fault = f"The {difference.check} check failed. The `verify_audit` command names the place."
        title, link = "The audit trail fails its checks", reverse("admin:integrity")
        raise_alert(operator=None, key=key, title=title, detail=watch.fault, link=link, critical=True, now=now)
    else:
        watch.fault, watch.checked_at = "", now if is_done else watch.checked_at
        resolve_alert(operator=None, key=key, now=now)
    watch.save()


def _walk(watch: Watch, now: datetime) -> bool:
    """Returns whether it has come to the end of the log."""
    sealed, passed = sealed_size(), Stretch()
    if watch.leaves > sealed:
        raise Difference(Check.CHECKPOINT, "the log", f"it has {sealed} events, and once had {watch.leaves}")

    def after_batch(leaves: int) -> None:
        for failure in replay_rounds(rounds=Round.objects.filter(pk__in=passed.ended_rounds)).failures:
            round = Round.objects.get(pk=failure["round"])
            raise_alert(
                operator=round.operator,
                key=f"replay-{round.id}",
                title=f"Round {round.id} does not replay",
                detail=f"{failure['check']}: {failure['place']}: {failure['detail']}",
                link=reverse("admin:games_round_change", args=[round.pk]),
                critical=True,
                now=now,
            )
        watch.leaves += leaves

    stop = min(sealed, watch.leaves + MOST_LEAVES[Duty(watch.duty)])
    walk_leaves(watch.leaves, stop, sealed=sealed, passed=passed, on_batch=after_batch)
    return stop == sealed
