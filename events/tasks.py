from celery import shared_task

from events.sequencer import sequence


@shared_task
def sequence_events() -> None:
    sequence()
