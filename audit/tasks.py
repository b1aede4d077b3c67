import logging
from dataclasses import asdict

from celery import shared_task
from celery.signals import worker_ready
from django.utils import timezone

from audit.integrity.code_check import check_code_at_start
from audit.integrity.monitoring import check_integrity
from audit.log.sealing import seal
from audit.replay.history import Key, between, replay_batches
from audit.verifier.differences import Difference
from core.formats import Json
from games.models import Round

logger = logging.getLogger(__name__)


@shared_task
def seal_log() -> None:
    try:
        seal(now=timezone.now())
    except Difference as difference:  # integrity monitoring raises the alert
        logger.error("The log cannot be sealed: %s", difference)


@shared_task
def monitor_integrity() -> None:
    check_integrity(now=timezone.now())


@shared_task
def replay_part(*, after: Key | None, through: Key | None) -> list[Json]:
    """Replays one part of `replay --all --workers`."""
    return [asdict(batch) for batch in replay_batches(between(Round.objects.all(), after, through))]


@worker_ready.connect
def check_code_of_worker(**_: object) -> None:
    check_code_at_start(now=timezone.now())
