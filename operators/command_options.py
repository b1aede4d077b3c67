"""The options `--operator` and `--out`, which several commands share."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from core.commands import BadInput
from operators.models import Operator


def operator_named(slug: str | None) -> Operator:
    """Returns the operator with this slug. The slug may be left out if there is only one operator."""
    operators = Operator.objects.order_by("slug")
    found = list(operators.filter(slug__iexact=slug.strip()) if slug else operators)
    if len(found) != 1:
        known = ", ".join(each.slug for each in operators) or "none yet"
        raise BadInput(f"--operator: name one of the operators ({known}).")
    return found[0]


@contextmanager
def written_whole(path: Path) -> Iterator[IO[bytes]]:
    """Writes a file atomically. A device or a pipe is written to directly, and never replaced."""
    draft = path if path.exists() and not path.is_file() else path.with_name(f"{path.name}.{os.getpid()}.part")
    try:
        with draft.open("wb") as file:
            yield file
        if draft != path:
            draft.replace(path)
    except OSError as error:
        raise BadInput(f"--out: {path}: {error.strerror}") from None
    finally:
        if draft != path:
            with suppress(OSError):
                draft.unlink()
