from contextlib import contextmanager

from django.db import connection


@contextmanager
def guards_lifted():
    """What a database superuser can do: inside, no trigger and no foreign key objects to anything."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SET session_replication_role = replica")
            restore = ["RESET session_replication_role"]
        else:
            triggers = cursor.execute("SELECT name, sql FROM sqlite_master WHERE type = 'trigger'").fetchall()
            for name, _ in triggers:
                cursor.execute(f"DROP TRIGGER {name}")
            cursor.execute("PRAGMA foreign_keys = OFF")  # takes effect only outside a transaction
            restore = [sql for _, sql in triggers] + ["PRAGMA foreign_keys = ON"]
        try:
            yield cursor
        finally:
            for statement in restore:
                cursor.execute(statement)
