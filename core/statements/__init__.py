"""SQL that is compiled once and sent in few round trips, for the statements that every bet runs.

The ORM takes several times longer to build a query, and PostgreSQL to plan it, than the query takes to run. This
package depends on the internals of Django and psycopg, so an import contract lists the few modules that may use it,
and they may use only these names. All other code uses the ORM, or writes through `core.unit_of_work`.
"""

from core.statements.pipeline import Row
from core.statements.queries import Prepared
from core.statements.sending import Statement, send
from core.statements.writes import inserts, update

__all__ = ["Prepared", "Row", "Statement", "inserts", "send", "update"]
