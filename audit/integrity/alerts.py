"""The alerts for failed checks. Whatever finds a failure reports it here, and the Integrity page then shows it."""

from collections.abc import Iterable
from datetime import datetime
from uuid import UUID

from django.db.models import QuerySet

from audit.verifier.differences import Verdict
from core.formats import Json
from games.models import Round
from operators.admin.display import url_of
from operators.alerts.models import Alert
from operators.alerts.raising import raise_alert
from operators.models import Operator

_PREFIX = "replay-"  # of each such alert's key


def report_failure(*, operator: Operator, key: str, title: str, detail: str, link: str, now: datetime) -> None:
    """Raises a critical alert, which only staff close. The same key again raises no second one."""
    raise_alert(operator=operator, key=_PREFIX + key, title=title, detail=detail, link=link, critical=True, now=now)


def report_replay(failures: Iterable[Json], *, now: datetime) -> None:
    """Reports the failures of `replay_rounds` or `replay_batches`."""
    for failure in failures:
        _report_round(UUID(failure["round"]), f"{failure['check']}: {failure['place']}: {failure['detail']}", now)


def report_checks(round_id: UUID, checks: Iterable[Verdict], *, now: datetime) -> None:
    """Reports whichever of a round's checks have failed."""
    if failed := [f"{check.name}: {check.detail}" for check in checks if check.passed is False]:
        _report_round(round_id, "\n".join(dict.fromkeys(failed)), now)


def open_failures(operator: Operator) -> QuerySet[Alert]:
    return operator.alerts.filter(resolved_at=None, key__startswith=_PREFIX).order_by("-raised_at")


def _report_round(round_id: UUID, detail: str, now: datetime) -> None:
    round = Round.objects.only("operator").get(pk=round_id)
    title = f"Round {round.id} does not replay"
    report_failure(operator=round.operator, key=str(round.id), title=title, detail=detail, link=url_of(round), now=now)
