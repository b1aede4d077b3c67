"""SQL that is built once and sent in few round trips, for the statements that every bet runs.

The ORM takes several times longer to build a query, and PostgreSQL to plan it, than the query takes to run. These are
still written as querysets and models, on one path for both databases. Only their sending differs.
"""

from core.statements.pipeline import Row
from core.statements.queries import Prepared
from core.statements.rows import BusyModel
from core.statements.sending import Statement, send
from core.statements.writes import Unsaved, insert, inserts

__all__ = ["BusyModel", "Prepared", "Row", "Statement", "Unsaved", "insert", "inserts", "send"]
