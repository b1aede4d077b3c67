from audit.reports.kinds.base import Report
from audit.reports.kinds.bets import Bets, LargeWins
from audit.reports.kinds.liability import Liability
from audit.reports.kinds.performance import Performance
from audit.reports.kinds.significant import SignificantEvents

PERFORMANCE, BETS, LIABILITY, LARGE_WINS = Performance(), Bets(), Liability(), LargeWins()
REPORTS: dict[str, Report] = {
    report.name: report for report in (PERFORMANCE, BETS, LIABILITY, LARGE_WINS, SignificantEvents())
}
