"""The daily check of each rule version and currency over a rolling window. Only variance raises an alert."""

from dataclasses import asdict
from datetime import date, datetime, timedelta

from django.db import transaction

from audit.monitor.follow import grade_rounds
from audit.monitor.models import DailyCheck, GradingPosition
from audit.monitor.results import rtp_results
from audit.reports.days import day_of
from audit.reports.selection import Selection
from audit.reports.summaries.follow import catch_up
from operators.admin.display import url_of
from operators.alerts.raising import raise_alert, resolve_alert
from operators.models import Operator

WINDOW_DAYS = 30
CRITICAL_CHANCE = 0.001
_GRACE = timedelta(minutes=5)  # after midnight, for the day's last rounds to reach the summaries
_DAY = timedelta(days=1)
_ALERT = "rtp-luck:"


def check_rtp(*, operator: Operator, now: datetime) -> None:
    """Checks each day that has ended once, as soon as its rounds are summed and graded. Missed days are made up."""
    last = day_of(now - _GRACE, operator) - _DAY
    if GradingPosition.objects.filter(operator=operator, checked_day__gte=last).exists():
        return
    if catch_up(operator=operator, now=now) or not grade_rounds(operator=operator, now=now):
        return
    with transaction.atomic():
        position = GradingPosition.objects.select_for_update().get(operator=operator)
        missed = min((last - position.checked_day).days, WINDOW_DAYS) if position.checked_day else 1
        for days_ago in reversed(range(missed)):
            position.checked_day = last - days_ago * _DAY
            _alert(operator, _check_day(operator, position.checked_day, now), now)
        position.save()


def chance_in_words(chance: float) -> str:
    return f"about 1 in {1 / chance:,.0f}" if chance > 1e-6 else "less than 1 in a million"


def _check_day(operator: Operator, day: date, now: datetime) -> list[DailyCheck]:
    window = Selection(operator=operator, first=day - (WINDOW_DAYS - 1) * _DAY, last=day)
    return [
        DailyCheck.objects.create(
            operator=operator,
            day=day,
            first_day=window.first,
            rule_version=result.version,
            currency=result.currency,
            rounds=result.sums.rounds,
            made_at=now,
            **asdict(result.verdict),
        )
        for result in rtp_results(window)
    ]


def _alert(operator: Operator, checks: list[DailyCheck], now: datetime) -> None:
    # A key names the severity too, so that a warning that becomes critical is sent again.
    outside = {
        f"{_ALERT}{check.rule_version_id}:{check.currency}:{check.status}:{check.chance < CRITICAL_CHANCE:d}": check
        for check in checks
        if check.status in (DailyCheck.Status.BELOW, DailyCheck.Status.ABOVE)
    }
    for alert in operator.alerts.filter(key__startswith=_ALERT, resolved_at=None).exclude(key__in=outside):
        resolve_alert(operator=operator, key=alert.key, now=now)
    for key, check in outside.items():
        version = check.rule_version
        raise_alert(
            operator=operator,
            key=key,
            title=f"RTP is {check.status} tolerance at {version.table.name} (rules {version.number}, {check.currency})",
            detail=_detail(check),
            link=url_of(check),
            critical=check.chance < CRITICAL_CHANCE,
            now=now,
        )


def _detail(check: DailyCheck) -> str:
    return (
        f"From {check.first_day} to {check.day}, {check.rounds:,} rounds returned {check.actual_rtp:.2f}% of their "
        f"initial bets, against a theoretical RTP of {check.theoretical_rtp:.2f}%. Player error cost "
        f"{check.mistakes:.2f} points, which leaves {check.luck:+.2f} to variance; the tolerance is "
        f"± {check.band:.2f}. At an honest table the chance of such variance, either way, is "
        f"{chance_in_words(check.chance)}. "
        "One check in 20 alerts by chance, and such alerts come in runs, since the windows overlap."
    )
