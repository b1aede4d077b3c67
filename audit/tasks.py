import logging
from dataclasses import asdict

from celery import shared_task
from celery.signals import worker_ready
from django.utils import timezone

from audit.integrity.code_check import check_code_at_start
from audit.integrity.watch import keep_watch
from audit.log.sealing import seal
from audit.replay.history import Key, between, replay_rounds
from audit.verifier.differences import Difference
from core.formats import Json
from games.models import Round

logger = logging.getLogger(__name__)


@shared_task
def seal_log() -> None:
    try:
        seal(now=timezone.now())
    except Difference as difference:  # the watch raises the alert
        logger.error("The log cannot be sealed: %s", difference)


@shared_task
def stand_watch() -> None:
    keep_watch(now=timezone.now())


@shared_task
def replay_part(*, after: Key | None, through: Key | None) -> Json:
    """A part of `replay --all --workers`."""
    return asdict(replay_rounds(rounds=between(Round.objects.all(), after, through)))


@worker_ready.connect
def check_code_of_worker(**_: object) -> None:
    check_code_at_start(now=timezone.now())
