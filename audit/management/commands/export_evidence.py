import json
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.utils import timezone

from audit.evidence.bundles import ended_round
from audit.evidence.exports import export_archive, export_round
from audit.evidence.selection import Selection
from audit.management.commands.replay import parse_round_id
from audit.verifier.report import printable
from core.commands import ACTOR, BadInput, CutcardCommand
from operators.command_options import operator_named, written_whole
from wallets.players import find_player


class Command(CutcardCommand):
    help = "Write the evidence bundle of one round, or an archive for a player, a table or a period."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("round_id", nargs="?", metavar="ROUND_ID", help="without it, an archive is written")
        parser.add_argument("--out", required=True, type=Path, metavar="FILE", help="JSON for a round, else ZIP")
        parser.add_argument("--player", metavar="PLAYER_ID", help="the operator's own id for the player")
        parser.add_argument("--table", metavar="SLUG")
        parser.add_argument("--from", dest="first", metavar="DAY", help="in the operator's time zone; or a time")
        parser.add_argument("--to", dest="last", metavar="DAY", help="included; or a time, which is not")
        parser.add_argument("--operator", metavar="SLUG", help="needed only where there are several")
        parser.add_argument("--with-reasons", action="store_true", help="include the reasons that staff gave")

    def run(self, *, round_id: str | None, out: Path, player: str | None, **options: Any) -> None:
        narrowing = [options[name] for name in ("table", "first", "last", "operator")]
        if out.is_dir() or not out.parent.is_dir():
            raise BadInput(f"--out: {out} must be a file in a folder that exists.")
        if round_id is not None and (any(narrowing) or options["with_reasons"]):
            raise BadInput("With a ROUND_ID, only --player can be given.")
        if round_id is not None:
            self._round(round_id, player, out)
        elif player or any(narrowing):
            self._archive(player, out, options)
        else:
            raise BadInput("Give a ROUND_ID, or one or more of --player, --table, --from, --to and --operator.")

    def _round(self, round_id: str, player_id: str | None, out: Path) -> None:
        round = ended_round(parse_round_id(round_id))
        player = find_player(operator=round.operator, external_id=player_id) if player_id else None
        raw, failures = export_round(round_id=round.id, player=player, actor=ACTOR, now=timezone.now())
        with written_whole(out) as file:
            file.write(raw)
        bundle, lines = json.loads(raw), [f"Wrote {out}. Check it with: cutcard-verify {out} --key KEY"]
        if failures:
            lines += ["This round FAILS its checks, and an alert has been raised:", *map(printable, failures)]
        if not (complete := None not in bundle["seeds"].values()):
            lines.append("Its shoe is still being dealt, so it verifies as incomplete until that shoe is retired.")
        if not bundle["players"]:
            lines.append("The round had several players, so it holds no player's money. --player adds one's.")
        self.report({"ok": not failures, "file": str(out), "complete": complete, "failures": failures}, *lines)

    def _archive(self, player_id: str | None, out: Path, options: dict[str, Any]) -> None:
        stated = {"player_id": player_id, "table": options["table"], "from": options["first"], "to": options["last"]}
        selection = Selection.read(operator_named(options["operator"]), stated, with_reasons=options["with_reasons"])
        ended = selection.rounds.filter(ended_at__isnull=False)
        rounds = ended.filter(selection.during("opened_at")).count()
        with written_whole(out) as file, self.progress("Exporting", ended.count()) as advance:
            file.writelines(
                export_archive(selection=selection, actor=ACTOR, now=timezone.now(), on_progress=advance).parts
            )
        line = f"Wrote {out} (rounds: {rounds:,}). Check it with: cutcard-verify {out} --key KEY"
        self.report({"ok": True, "file": str(out), "rounds": rounds}, line)
