"""The reports' sums and the grades, put together for each period, rule version and currency."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from django.db.models import Sum

from audit.monitor.models import GradedDay
from audit.reports.kinds.base import period_start
from audit.reports.kinds.performance import parts_of
from audit.reports.rtp import sums_of
from audit.reports.selection import Selection
from games.maths.monitor import Sums, Verdict, judge_together
from games.models import RuleVersion
from games.tables.config import load_rules

_GRADES = ("rounds", "decisions", "wrong_decisions", "mistakes", "server_mistakes")


@dataclass(frozen=True, kw_only=True)
class RtpResult:
    start: date
    version: RuleVersion
    currency: str
    sums: Sums
    verdict: Verdict
    grades: GradedDay  # summed over the period, and never saved


def rtp_results(selection: Selection) -> Iterator[RtpResult]:
    grades, parts = _grades(selection), parts_of(replace(selection, by="table"))
    versions = RuleVersion.objects.select_related("table").in_bulk({group.rule_version_id for _, group in parts})
    for (start, group), [part] in parts.items():
        if not part["rounds"]:
            continue
        version = versions[part["rule_version_id"]]
        graded = grades.get((start, version.id, group.currency), GradedDay())
        sums = replace(sums_of(part), mistakes=graded.mistakes)
        yield RtpResult(
            start=start,
            version=version,
            currency=group.currency,
            sums=sums,
            verdict=judge_together(parts=[(sums, load_rules(version.id).figures)]),
            grades=graded,
        )


def _grades(selection: Selection) -> dict[tuple[Any, ...], GradedDay]:
    days = GradedDay.objects.filter(operator=selection.operator, day__range=(selection.first, selection.last))
    groups = days.annotate(start=period_start(selection)).values_list("start", "rule_version", "currency")
    rows = groups.annotate(*(Sum(name) for name in _GRADES))
    return {row[:3]: GradedDay(**dict(zip(_GRADES, row[3:], strict=True))) for row in rows}
