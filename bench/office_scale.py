"""Times the back office with 100,000 rounds and with ten times as many: python -m bench.office_scale [ROUNDS]

It starts a PostgreSQL of its own, needs several GB of disk, and exits 1 if a page takes more than twice as long.
"""

import os
import sys
import tempfile
import time
from importlib import import_module
from io import StringIO

import django
from django.apps import apps
from django.contrib.auth import get_user_model
from django.core.management import call_command
from django.db import connection
from django.test import Client

from tests.rig import servers

PLAYED = 200
RUNS = 5
MAX_RATIO = 2


def use(database: str) -> None:
    connection.close()
    connection.settings_dict["NAME"] = database


def say(line: str) -> None:
    sys.stdout.write(f"{line}\n")
    sys.stdout.flush()


def build(rounds: int) -> None:
    """Creates the databases `small` and `large`."""
    rows = import_module("bench.office_rows")  # it needs the apps loaded
    with connection.cursor() as cursor:
        cursor.execute("CREATE DATABASE small")
    use("small")
    call_command("demo", "--rounds", PLAYED, stdout=StringIO())
    rows.keep_originals()
    copies = rounds // PLAYED
    rows.grow(had=1, copies=copies)
    use("postgres")
    with connection.cursor() as cursor:
        cursor.execute("CREATE DATABASE large TEMPLATE small STRATEGY FILE_COPY")
    use("large")
    rows.grow(had=copies, copies=copies * 10)


def seconds(client: Client, database: str, url: str) -> float:
    """Returns the best time of several runs, after one that warms the caches."""
    use(database)
    times = []
    while len(times) < 2 or (len(times) <= RUNS and sum(times) < 5):
        start = time.perf_counter()
        status = client.get(url).status_code
        times.append(time.perf_counter() - start)
        if status >= 400:
            raise RuntimeError(f"{url} returned {status}")
    return min(times)


def log_in(database: str) -> Client:
    use(database)
    say(f"{database}: {apps.get_model('games.Round').objects.count():,} rounds")
    staff, client = get_user_model().objects.filter(username="manager"), Client(SERVER_NAME="localhost")
    staff.update(is_superuser=True)
    client.force_login(staff.get())
    return client


def measure() -> bool:
    clients = {database: log_in(database) for database in ("large", "small")}
    ratios = []
    for url in import_module("bench.office_pages").every_url(clients["small"]):
        small = large = float("inf")
        for _ in range(3):  # a busy machine can spoil one try, but cannot make a slow page quick
            small = min(small, seconds(clients["small"], "small", url))
            large = min(large, seconds(clients["large"], "large", url))
            if large <= 1.3 * small or large > 2:
                break
        ratios.append(large / small)
        say(f"{small * 1000:7.0f} ms {large * 1000:7.0f} ms {ratios[-1]:6.2f}×  {url}")
    slow = sum(ratio > MAX_RATIO for ratio in ratios)
    say(f"{len(ratios)} pages; the worst takes {max(ratios):.2f} times as long; {slow} take over {MAX_RATIO} times")
    return not slow


def main() -> None:
    with servers.postgresql() as url, tempfile.TemporaryDirectory() as folder:
        os.environ |= {"DJANGO_SETTINGS_MODULE": "config.settings", "DATABASE_URL": url, "CUTCARD_DATA_DIR": folder}
        django.setup()
        build(int(sys.argv[1]) if sys.argv[1:] else 100_000)
        sys.exit(0 if measure() else 1)


if __name__ == "__main__":
    main()
