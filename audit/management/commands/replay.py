from dataclasses import asdict
from typing import Any
from uuid import UUID

from django.core.management.base import CommandParser

from audit.replay.history import replay_everything
from audit.replay.mispaid import mispaid_line
from audit.replay.spreading import replay_on_workers
from audit.replay.story import replay_story
from audit.verifier.report import story_json, story_lines
from core.commands import BadInput, CutcardCommand
from games.models import Round


class Command(CutcardCommand):
    help = "Replay rounds from their seeds and decisions, and compare them with the record and the ledger."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("round_id", nargs="?", metavar="ROUND_ID", help="an ended round, whose story is told")
        parser.add_argument("--all", action="store_true", help="every ended round; open ones are skipped")
        parser.add_argument("--workers", action="store_true", help="spread --all over the running Celery workers")

    def run(self, *, round_id: str | None, all: bool, workers: bool, **_: Any) -> None:
        if all == (round_id is not None):
            raise BadInput("Give either a ROUND_ID or --all.")
        if workers and not all:
            raise BadInput("--workers goes with --all.")
        if round_id is None:
            self._replay_all(workers)
        else:
            story = replay_story(round_id=parse_round_id(round_id))
            verdict = "The replay agrees with the record." if story.ok else "The replay DIFFERS from the record."
            self.report({"ok": story.ok, "rounds": 1} | story_json(story), *story_lines(story), "", verdict)

    def _replay_all(self, on_workers: bool) -> None:
        with self.progress("Replaying", Round.objects.count()) as advance:
            result = (replay_on_workers if on_workers else replay_everything)(on_progress=advance)
        lines = [
            f"round {each['round']}: {each['check']}: {each['place']}: {each['detail']}" for each in result.failures
        ]
        lines += map(mispaid_line, result.mispaid)
        outcome = f"{result.failed:,} DIFFER from" if result.failed else "all agree with"
        lines.append(
            f"Rounds replayed: {result.rounds:,}; {outcome} the record. Open, so skipped: {result.skipped_open:,}."
        )
        if result.mispaid:
            lines.append(
                f"Bets that engine version 1 paid wrongly: {len(result.mispaid):,}. Refund those that are short."
            )
        self.report({"ok": not result.failed} | asdict(result), *lines)


def parse_round_id(text: str) -> UUID:
    try:
        return UUID(text.strip())
    except ValueError:
        raise BadInput(f"ROUND_ID: {text!r} is not a round's id, which is a UUID.") from None
