"""What every command shares: `--json`, progress, and exit codes (0 good, 1 a failed check, 2 bad input)."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from rich.console import Console
from rich.progress import Progress

from core.errors import Refusal
from core.formats import Json

ACTOR = "command"
FAILED_CHECK, BAD_INPUT = 1, 2


class BadInput(CommandError):
    def __init__(self, message: str) -> None:
        super().__init__(message, returncode=BAD_INPUT)


class CutcardCommand(BaseCommand):
    """The base of every command. A subclass defines `run`, and passes each result to `report`."""

    run: Callable[..., None]  # takes the options by keyword
    needs_database = True
    requires_system_checks = ()
    suppressed_base_arguments = frozenset(  # type: ignore[assignment]
        ["--version", "--verbosity", "--settings", "--pythonpath", "--traceback", "--no-color", "--force-color"]
    )

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        parser.add_argument("--json", action="store_true", help="print JSON, for programs")
        return parser

    def handle(self, *args: Any, **options: Any) -> None:
        self.as_json: bool = options["json"]
        # No markup: what users named must print as they wrote it.
        self.console = Console(file=options.get("stdout"), markup=False, highlight=False, emoji=False, soft_wrap=True)
        try:
            if self.needs_database:
                require_migrated()
            self.run(**options)
        except Refusal as refusal:
            raise BadInput(refusal.detail) from None
        except OperationalError as error:
            raise BadInput(f"The database cannot be used: {error}") from None

    def report(self, result: Json, *for_people: object) -> None:
        """Prints a result as a line of JSON, or as these lines and tables. A result with `ok` false exits 1."""
        if self.as_json:
            self.stdout.write(json.dumps(result))
        else:
            for part in for_people:
                self.console.print(part)
        if result.get("ok") is False:
            sys.exit(FAILED_CHECK)

    @contextmanager
    def progress(self, label: str, total: int | None) -> Iterator[Callable[[int], None]]:
        """Shows a progress bar if standard error is a terminal. Call what it yields with the amount just done."""
        console = Console(stderr=True)
        with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
            task = bar.add_task(label, total=total)
            yield lambda done: bar.advance(task, done)


def migrations_pending() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def require_migrated() -> None:
    if migrations_pending():
        raise BadInput("The database is not ready: run the `migrate` command first.")


@contextmanager
def file_errors(name: str) -> Iterator[None]:
    """Turns a file that cannot be read or written into bad input, under this name."""
    try:
        yield
    except OSError as error:
        raise BadInput(f"{name}: {error.strerror}") from None


def read_bytes(path: str) -> bytes:
    """Reads a file, or standard input for `-`."""
    with file_errors(path):
        return sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()


def read_text(path: str) -> str:
    """Reads a file, or standard input for `-`, in UTF-8 or UTF-16 and with any line ends."""
    raw = read_bytes(path)
    try:
        text = raw.decode("utf-16" if raw.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise BadInput(f"{path}, line {line}: the text is not UTF-8; save the file as UTF-8") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")
