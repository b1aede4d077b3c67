"""Who reads reports, and where each figure leads."""

from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from django.urls import reverse

from audit.reports.kinds.base import Report, Row
from audit.reports.kinds.catalogue import BETS, PERFORMANCE
from audit.reports.selection import Selection
from operators.admin.access import COMPLIANCE, FINANCE, MANAGER, REGULATOR

READERS = (MANAGER, COMPLIANCE, FINANCE, REGULATOR)


def report_url(report: Report, selection: Selection, **changes: Any) -> str:
    """With as much of the selection as that report takes."""
    taken = ("from", "to", *report.filters)
    stated = {name: value for name, value in replace(selection, **changes).stated().items() if name in taken}
    return f"{reverse(f'admin:report-{report.name}')}?{urlencode(stated)}"


def behind(row: Row, selection: Selection) -> Selection:
    """What a row of the performance report adds up."""
    narrowed = replace(selection, first=row["from"], last=row["to"], currency=row["currency"])
    return replace(narrowed, table=row["of_table"], rule_version=row["rule_version"]) if row["table"] else narrowed


def rounds_url(row: Row, selection: Selection) -> str:
    return report_url(BETS, behind(row, selection))


def days_url(row: Row, selection: Selection) -> str:
    return report_url(PERFORMANCE, behind(row, selection), period="day", by="table")
