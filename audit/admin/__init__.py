"""Evidence and integrity monitoring in the back office. Importing these modules registers their pages and buttons."""

from audit.admin import exports, integrity

__all__ = ["exports", "integrity"]
