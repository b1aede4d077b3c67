"""The back office's home page and reports. Importing the modules registers their pages."""

from audit.reports.admin import exports, home, reports, thresholds

__all__ = ["exports", "home", "reports", "thresholds"]
