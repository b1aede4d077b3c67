from audit.reports.kinds.base import Report
from audit.reports.kinds.performance import Performance

REPORTS: dict[str, Report] = {report.name: report for report in (Performance(),)}
