"""Several statements to PostgreSQL in one round trip, each planned once for a connection.

psycopg's own pipeline does the same at four times the cost, and forgets its plans at each rollback.
"""

from collections.abc import Sequence
from typing import Any

import orjson
import psycopg
from psycopg import generators
from psycopg.abc import Buffer, PQGen
from psycopg.adapt import AdaptersMap, PyFormat, Transformer
from psycopg.errors import error_from_result
from psycopg.pq import ExecStatus, Format, TransactionStatus
from psycopg.pq.abc import PGconn, PGresult
from psycopg.types.string import TextLoader
from psycopg.waiting import Wait

Row = tuple[Any, ...]

# The size of a crowd shapes some statements, so there is no end to them.
MAX_PLANS = 200
MAX_PARAMETERS_OF_A_PLAN = 400

_ADAPTERS = AdaptersMap(psycopg.adapters)
_ADAPTERS.register_loader("jsonb", TextLoader)  # as Django expects it


class Pipeline:
    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        self.connection = connection
        self._plans: dict[str, bytes] = {}
        self._values = Transformer(_ADAPTERS)
        # A pooler such as PgBouncer makes up a process id, and may serve each transaction from another process.
        self._keeps_plans = connection.execute("SELECT pg_backend_pid()").fetchone() == (connection.info.backend_pid,)

    def run(self, statements: Sequence[tuple[str, Sequence[object]]], *, commit: bool) -> list[list[Row]]:
        """Each statement's rows. They run in order, each seeing what is committed as it starts, up to an error."""
        wire = self.connection.pgconn
        begins = not self.connection.autocommit and wire.transaction_status == TransactionStatus.IDLE
        whole = [*[("BEGIN", ())] * begins, *statements, *[("COMMIT", ())] * commit]
        calls = [
            (sql, self._plans.get(sql) or self._plan(sql, values), self._parameters(values)) for sql, values in whole
        ]
        try:
            wire.enter_pipeline_mode()
            for sql, plan, parameters in calls:
                if plan:
                    wire.send_query_prepared(plan, parameters)
                else:
                    wire.send_query_params(_numbered(sql), parameters)
            wire.pipeline_sync()
            results = self.connection.wait(_answers(wire, len(calls) + 1))
            wire.exit_pipeline_mode()
        except BaseException:
            self.connection.close()  # nobody knows what it has yet to answer
            raise
        return [self._rows(result) for result in results[:-1]][begins : begins + len(statements)]

    def _plan(self, sql: str, values: Sequence[object]) -> bytes | None:
        if self._keeps_plans and len(self._plans) < MAX_PLANS and len(values) <= MAX_PARAMETERS_OF_A_PLAN:
            name = b"cutcard_%d" % len(self._plans)
            self._rows(self.connection.pgconn.prepare(name, _numbered(sql)))
            self._plans[sql] = name
        return self._plans.get(sql)

    def _parameters(self, values: Sequence[object]) -> Sequence[Buffer | None]:
        plain = orjson.loads(orjson.dumps(values))  # it writes ids and times as text far sooner than psycopg does
        return self._values.dump_sequence(plain, [PyFormat.TEXT] * len(plain))

    def _rows(self, result: PGresult) -> list[Row]:
        if result.status == ExecStatus.COMMAND_OK:
            return []
        if result.status != ExecStatus.TUPLES_OK:
            raise error_from_result(result)
        self._values.set_pgresult(result, format=Format.TEXT)
        return self._values.load_rows(0, result.ntuples, tuple)


def _answers(wire: PGconn, count: int) -> PQGen[list[PGresult]]:
    yield from generators.send(wire)
    results: list[PGresult] = []
    while len(results) < count:
        if wire.is_busy():
            if (yield Wait.R):
                wire.consume_input()
        elif answered := list(iter(wire.get_result, None)):  # one, and the end of its statement
            results += answered
        else:
            raise psycopg.OperationalError("the connection was lost")
    return results


def _numbered(sql: str) -> bytes:
    return (sql % tuple(f"${number}" for number in range(1, sql.count("%s") + 1))).encode()
