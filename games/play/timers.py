"""The worker's sweep over expired deadlines. It only saves waiting: the next request would do the same."""

from collections.abc import Callable
from datetime import datetime
from uuid import UUID

from core.workers import log_failure
from games.models import Round, Shoe
from games.play.locking import lock_table
from games.play.sessions import close_if_idle, idle_sessions

MAX_AT_ONCE = 200  # rows of each kind in one sweep; the next sweep, a second later, takes the rest


def catch_up(instance_id: UUID, *, now: datetime) -> None:
    """Act on the instance's expired deadlines, which locking it does."""
    with lock_table(instance_id, now=now):
        pass


def act_on_all_deadlines(*, clock: Callable[[], datetime]) -> None:
    """The time is read for each table, since the next clock there starts from it."""
    rounds = Round.objects.filter(deadline__lte=clock()).order_by("deadline")
    shoes = Shoe.objects.filter(idle_at__lte=clock()).order_by("idle_at")
    for due in (rounds, shoes):
        for instance_id in due.values_list("instance_id", flat=True)[:MAX_AT_ONCE]:
            with log_failure(f"act on the deadline of table instance {instance_id}"):
                catch_up(instance_id, now=clock())
    idle = idle_sessions(clock()).select_related("player").order_by("idle_at")
    for session in idle[:MAX_AT_ONCE]:
        with log_failure(f"act on the deadline of {session}"):
            close_if_idle(session, now=clock())
