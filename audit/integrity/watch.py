"""Integrity monitoring. Each run takes up its duties where the last one stopped."""

import logging
from contextlib import suppress
from datetime import datetime, timedelta

from django.db import DatabaseError, transaction
from django.urls import reverse

from audit.database import id_list, listed, stored_id
from audit.disputes.notes import check_all_texts
from audit.integrity import structure
from audit.integrity.alerts import report_replay
from audit.integrity.code_check import check_code
from audit.integrity.verification import check_whole
from audit.integrity.walk import BATCH, Stretch, sealed_size, walk_leaves
from audit.log.sealing import seal
from audit.models import Watch
from audit.replay.history import replay_batches
from audit.verifier.differences import MALFORMED, Check, Difference
from core.errors import Refusal
from core.events.journal import SERVER, record
from core.workers import one_at_a_time
from games.models import Round
from games.stops.orders import stop_for_failed_integrity
from operators.alerts.raising import raise_alert, resolve_alert
from operators.models import Operator

logger = logging.getLogger(__name__)
Duty = Watch.Duty

STRETCH = 100 * BATCH  # of leaves. Its rounds are replayed together, so that each table's shoe is traced once
PATROL_STEP = 10 * BATCH  # in one run. New events have no such bound, or busy tables would outrun the watch for good
DAILY = timedelta(days=1)
UNREADABLE = (DatabaseError, *MALFORMED)  # a row that cannot be read, or a passing fault


@one_at_a_time
def keep_watch(*, now: datetime) -> None:
    new, patrol, code = (Watch.objects.get_or_create(duty=duty)[0] for duty in (Duty.NEW, Duty.PATROL, Duty.CODE))
    if _is_due(code, now):
        check_code(actor=SERVER, now=now)
    _do(new, now)
    if patrol.leaves or patrol.fault or patrol.requested_at or _is_due(patrol, now):
        _do(patrol, now)


@transaction.atomic
def start_full_check(*, operator: Operator, actor: str, now: datetime) -> None:
    """Has the next run check all history again from the first event, in larger steps than the daily check takes."""
    patrol, _ = Watch.objects.select_for_update().get_or_create(duty=Watch.Duty.PATROL)
    if patrol.fault:  # starting again would show it as verified until it came back to the break
        raise Refusal("full_check_running", "The full check has found a break, and checks it again every minute.")
    if patrol.requested_at:
        raise Refusal("full_check_running", "A full check is already running.")
    patrol.leaves, patrol.requested_at = 0, now
    patrol.save(update_fields=["leaves", "requested_at"])
    record(operator.stream, "full_check.requested", {}, actor=actor, now=now)


def _is_due(watch: Watch, now: datetime) -> bool:
    return not watch.checked_at or watch.checked_at + DAILY <= now


def _do(watch: Watch, now: datetime) -> None:
    key, link = f"record-broken-{watch.duty}", reverse("admin:integrity")
    try:
        if watch.duty == Duty.NEW:
            seal(now=now)  # so that a sealer that refuses to go on is noticed
        is_done = _walk(watch, now)
        if is_done and watch.duty == Duty.PATROL:
            structure.check_streams()
            check_whole()
            check_all_texts(now=now)
            _move(watch, 0)
            if watch.requested_at:  # a request that came during this run still stands
                Watch.objects.filter(pk=watch.pk).update(requested_at=None)
    except Difference as difference:
        logger.error("The record is broken: %s: %s", difference.check, difference)
        if not watch.fault:  # once: a break in old history cannot be mended, and staff must be able to resume
            stop_for_failed_integrity(reason="The audit log fails its checks.", now=now)
        # The place may be another operator's, so staff are told only which check failed.
        watch.fault = f"The {difference.check} check failed. The `verify_audit` command names the place."
        title = "The audit log fails its checks"
        raise_alert(operator=None, key=key, title=title, detail=watch.fault, link=link, critical=True, now=now)
    except UNREADABLE:  # no reason to stop play
        logger.exception("The watch could not finish")
        title, detail = "The audit log could not be checked", "Run the `verify_audit` and `replay --all` commands."
        raise_alert(operator=None, key=f"{key}-unread", title=title, detail=detail, link=link, now=now)
    else:
        resolve_alert(operator=None, key=f"{key}-unread", now=now)
        watch.fault, watch.checked_at = "", now if is_done else watch.checked_at
        resolve_alert(operator=None, key=key, now=now)
    watch.save(update_fields=["fault", "checked_at"])


def _walk(watch: Watch, now: datetime) -> bool:
    """Returns whether it has come to the end of the log, as that stood when it began."""
    sealed = sealed_size()
    if watch.leaves > sealed:
        raise Difference(Check.CHECKPOINT, "the log", f"it has {sealed} events, and once had {watch.leaves}")
    step = STRETCH if watch.requested_at else PATROL_STEP
    stop = min(sealed, watch.leaves + step) if watch.duty == Duty.PATROL else sealed
    while watch.leaves < stop:
        if not _walk_stretch(watch, min(stop, watch.leaves + STRETCH), sealed, now):
            return False
    return stop == sealed


def _walk_stretch(watch: Watch, stop: int, sealed: int, now: datetime) -> bool:
    """Returns whether to go on."""
    passed, ended = Stretch(), list[str]()
    try:
        walk_leaves(watch.leaves, stop, sealed=sealed, passed=passed, on_batch=lambda _, rounds: ended.extend(rounds))
    except (Difference, *UNREADABLE):
        with suppress(*UNREADABLE):  # which must not hide a break. The next run tries these rounds again
            _finish(watch, passed, ended, now)
        raise
    return _finish(watch, passed, ended, now)


def _finish(watch: Watch, passed: Stretch, ended: list[str], now: datetime) -> bool:
    _replay(ended, now)
    return _move(watch, watch.leaves + passed.events)


def _move(watch: Watch, leaves: int) -> bool:
    """False if another worker has moved it first. That one carries on, and this one would only repeat its work."""
    moved = Watch.objects.filter(pk=watch.pk, leaves=watch.leaves).update(leaves=leaves)
    watch.leaves = leaves
    return bool(moved)


def _replay(round_ids: list[str], now: datetime) -> None:
    rounds = Round.objects.filter(pk__in=listed(id_list(map(stored_id, round_ids))))
    for batch in replay_batches(rounds):
        report_replay(batch.failures, now=now)
