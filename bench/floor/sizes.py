"""What a round costs the tasks that follow play, and what it leaves in the database. Prints JSON."""

import json
import sys
import time

from django.db import connection
from django.utils import timezone

from audit.integrity.monitoring import check_integrity
from audit.log.sealing import seal
from audit.models import IntegrityCheck
from audit.reports.summaries.follow import summarise_everything
from core.events.models import Unsequenced
from games.models import Round

_TABLES = """
    SELECT relname, n_live_tup, pg_total_relation_size(relid) FROM pg_stat_user_tables
    WHERE relname NOT IN ('floor_row', 'events_unsequenced') ORDER BY 3 DESC
"""


def _seal_all() -> None:
    while Unsequenced.objects.exists():
        seal(now=timezone.now())


def _check_all() -> None:
    """As the worker does it, with a step of the daily full check, which is a fixed cost of each run."""
    check_integrity(now=timezone.now())
    if IntegrityCheck.objects.exclude(fault="").exists():
        sys.exit("Integrity monitoring found a break.")


def measure() -> None:
    """The rounds a second of each follower, and for each table, a round's rows and its bytes with their indexes."""
    rounds, rates = Round.objects.count(), {}
    for name, follow in (
        ("sealed", _seal_all),
        ("summarised", summarise_everything),
        ("watched", _check_all),
    ):
        started = time.perf_counter()
        follow()
        rates[name] = rounds / (time.perf_counter() - started)
        with connection.cursor() as cursor:
            cursor.execute("VACUUM ANALYZE")
    with connection.cursor() as cursor:
        tables = {name: (rows / rounds, size / rounds) for name, rows, size in cursor.execute(_TABLES).fetchall()}
    sys.stdout.write(json.dumps({"rates": rates, "tables": tables}))
