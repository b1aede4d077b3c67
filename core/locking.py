"""Row locks."""

from typing import TypeVar

from django.db.models import Model

Row = TypeVar("Row", bound=Model)


def lock(row: Row) -> Row:
    """Locks the row until the transaction ends, and reloads it. Inserts that refer to the row do not wait."""
    row.refresh_from_db(from_queryset=type(row)._base_manager.select_for_update(no_key=True))
    return row
