from collections.abc import Iterator
from contextlib import contextmanager

from django.db import DatabaseError

from core.commands import CutcardCommand


@contextmanager
def raising_alerts(command: CutcardCommand) -> Iterator[None]:
    """A check must still give its result on a read-only database, such as a replica or an auditor's copy."""
    try:
        yield
    except DatabaseError as error:
        command.stderr.write(
            "The alert could not be raised, so the Integrity page does not show this failure. "
            f"The database refused the write: {error}"
        )
