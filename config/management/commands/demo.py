from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.core.management.base import CommandParser
from django.utils import timezone

from audit.log.sealing import seal
from config.demo.casino import FIRST_ROUNDS, access_details, rounds_due
from config.demo.opening import prepare_demo
from core.commands import ACTOR, BadInput, CutcardCommand
from operators.keys import issue_key


class Command(CutcardCommand):
    help = "Create the demo operator, its staff and tables if they are missing, play rounds, and print a new key."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--rounds", type=int, metavar="N", help=f"to play over the past month; {FIRST_ROUNDS} at first, then 0"
        )

    def run(self, *, rounds: int | None, **options: Any) -> None:
        if settings.PRODUCTION:
            raise BadInput("The demo is refused in production mode. `setup` creates a real operator.")
        if rounds is not None and rounds < 0:
            raise BadInput("--rounds: must be 0 or more")
        call_command("migrate", verbosity=0)
        if rounds is None:
            rounds = rounds_due()
        with self.progress("Playing", rounds) as advance:
            operator, seamless = prepare_demo(rounds=rounds, on_progress=advance)
        key, seamless_key = (
            issue_key(operator=each, label="Demo", actor=ACTOR, now=timezone.now()) for each in (operator, seamless)
        )
        seal(now=timezone.now())
        result, lines = access_details()
        self.report(
            {"operator": operator.slug, "operator_key": key, "seamless_operator_key": seamless_key, "rounds": rounds}
            | result,
            f"The demo is ready, with {rounds} more rounds played.",
            *lines,
            f"  Operator key  {key}",
            f"  Seamless key  {seamless_key}  (the operator {seamless.slug}, on the sandbox wallet)",
        )
