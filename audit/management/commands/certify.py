import re
from argparse import ArgumentTypeError
from decimal import Decimal
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.utils import timezone

from audit.certification.document import CHECKS, DISCLAIMER, Subject
from audit.certification.files import NAMES, PDF, pack_files
from audit.certification.findings import examine
from audit.integrity.manifest import code_manifest
from core.commands import BadInput, CutcardCommand, file_errors
from games.management.commands._options import MAX_COUNT, MAX_JOBS, add_rules, read_rules, whole
from games.management.commands.battery import add_shoes

MIN_ROUNDS, USUAL_ROUNDS = 10**6, 10**8
_STEPS = 1_000_000


def _percent(text: str) -> Decimal:
    if not (found := re.fullmatch(r"\s*([0-9]{1,3}(?:[.,][0-9]{1,4})?)\s*%?\s*", text)):
        raise ArgumentTypeError(f"{text!r} is not a percentage such as 99.43")
    return Decimal(found[1].replace(",", "."))


class Command(CutcardCommand):
    help = "Write a PDF and its data for a test lab: rules, exact and simulated RTP, RNG tests and the code manifest."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        add_rules(parser)
        parser.add_argument("--out", required=True, metavar="DIR", help="a folder that holds no pack yet")
        parser.add_argument("--title", help="names the game in the PDF")
        parser.add_argument("--declared-rtp", type=_percent, metavar="PERCENT", help="what the rule book claims")
        parser.add_argument(
            "--rounds", type=whole(MIN_ROUNDS, MAX_COUNT), default=USUAL_ROUNDS, metavar="N", help="1e8 by default"
        )
        add_shoes(parser)
        parser.add_argument("--seed", type=whole(0), default=1, metavar="N", help="the same seed gives the same data")
        parser.add_argument("--jobs", type=whole(1, MAX_JOBS), metavar="N", help="threads; one a core by default")

    def run(self, *, rules: str, out: str, title: str | None, declared_rtp: Decimal | None, **options: Any) -> None:
        rule_set, folder, manifest = read_rules(rules), _folder(out), code_manifest()
        sizes = {name: options[name] for name in ("rounds", "shoes", "seed", "jobs")}
        with self.progress("Working", _STEPS) as advance:
            findings = examine(rules=rule_set, **sizes, advance=lambda share: advance(round(share * _STEPS)))
        title = title or ("Blackjack" if rules == "-" else f"Blackjack, {Path(rules.strip()).name}")
        subject = Subject(title=title, declared_rtp=declared_rtp, manifest=manifest)
        files = pack_files(subject=subject, findings=findings, now=timezone.now())
        with file_errors(f"--out: {out}"):
            for name, content in files.items():
                with (folder / name).open("xb") as file:
                    file.write(content)
        self.report(
            {"ok": findings.ok, "checks": findings.checks, "rtp": findings.figures.rtp, "out": out, "files": [*files]},
            *(f"{'Yes' if passed else 'NO '}  {CHECKS[name]}" for name, passed in findings.checks.items()),
            f"Wrote {folder / PDF} and its data.",
            DISCLAIMER,
        )


def _folder(out: str) -> Path:
    """Creates the folder, and refuses one that holds a pack, before the long calculation starts."""
    folder = Path(out).expanduser()
    with file_errors(f"--out: {out}"):
        folder.mkdir(parents=True, exist_ok=True)
        if taken := [name for name in NAMES if (folder / name).exists()]:
            raise BadInput(f"--out: {out} already holds {taken[0]}, which a pack would overwrite; name a new folder")
    return folder
