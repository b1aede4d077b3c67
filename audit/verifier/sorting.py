"""Sorts more records than fit in memory."""

import heapq
import json
from collections.abc import Iterator
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import Any

MAX_IN_MEMORY = 100_000


class Sorter:
    """Takes lists of JSON values, and gives them back once, in order. `stack` closes its temporary files."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._records: list[list[Any]] = []
        self._runs: list[Iterator[list[Any]]] = []

    def add(self, *record: object) -> None:
        self._records.append(list(record))
        if len(self._records) >= MAX_IN_MEMORY:
            run = self._stack.enter_context(TemporaryFile("w+", encoding="ascii"))  # noqa: SIM115
            run.writelines(f"{json.dumps(each)}\n" for each in sorted(self._records))
            run.seek(0)
            self._runs.append(map(json.loads, run))
            self._records = []

    def __iter__(self) -> Iterator[list[Any]]:
        return iter(heapq.merge(*self._runs, sorted(self._records)))
