"""An archive of many rounds: a ZIP file that is read line by line, in memory that does not grow with it."""

import hashlib
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from audit.verifier import sheets
from audit.verifier.bundle import Finding, failure, finding, open_bundle
from audit.verifier.differences import PLAY, Check, Difference, same, well_formed
from audit.verifier.files import MOST_BYTES, Json, Unreadable, load, require_format
from audit.verifier.notes import Checkpoint, Key
from audit.verifier.proofs import check_signature, proved

ARCHIVE = "cutcard-archive"
MANIFEST, BUNDLES, EVENTS = "manifest.json", "bundles.jsonl", "events.jsonl"
MEMBERS = (BUNDLES, EVENTS, *sheets.COLUMNS)
_CHECKS = (
    Check.SIGNATURE,
    Check.CHECKPOINT,
    Check.PROOFS,
    Check.CHAIN,
    *PLAY,
    Check.MONEY,
    Check.SUMMARY,
    Check.CONTENTS,
)


def verify_archive(path: Path, keys: Sequence[Key]) -> Finding:
    try:
        with zipfile.ZipFile(path) as archive:
            facts = _Reader(archive, keys).read()
    except Difference as difference:
        found = failure(_CHECKS, difference)
        # Rounds are checked one after another, so a check that held so far has not passed.
        return Finding("failed", tuple(each for each in found.checks if each.passed is False), difference)
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, NotImplementedError, RuntimeError, ValueError) as error:
        raise Unreadable(f"the archive is cut off or damaged: {error}") from None
    return finding(_CHECKS, complete=not facts["incomplete_rounds"], facts=facts)


class _Reader:
    def __init__(self, archive: zipfile.ZipFile, keys: Sequence[Key]) -> None:
        if MANIFEST not in archive.namelist():
            raise Unreadable(f"the archive has no {MANIFEST}")
        if any(each.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for each in archive.infolist()):
            raise Unreadable("the archive is compressed by another method than Deflate")
        with archive.open(MANIFEST) as file:
            self._manifest = load(file.read(MOST_BYTES + 1))
        require_format(self._manifest, ARCHIVE, ("selection", "created_at", "files", "checkpoint", "signature"))
        self._archive, self._keys = archive, keys
        self._digests = {name: hashlib.sha256() for name in sheets.COLUMNS}
        self._sheets = sheets.Sheets({name: digest.update for name, digest in self._digests.items()})

    def read(self) -> Json:
        manifest = self._manifest
        check_signature(manifest, self._keys)
        checkpoint = Checkpoint.open(manifest["checkpoint"], self._keys, place="checkpoint")
        with well_formed(Check.CONTENTS, MANIFEST):
            self._check_members()
            facts = self._read_rounds()
            for place, entry in self._lines(EVENTS):
                self._sheets.add_event(proved(entry, checkpoint, place))
            for name, digest in self._digests.items():
                if digest.hexdigest() != manifest["files"][name]["sha256"]:
                    raise Difference(Check.CONTENTS, name, "it does not follow from the archive's events")
        return {"selection": manifest["selection"], "created_at": manifest["created_at"]} | facts

    def _check_members(self) -> None:
        """Sizes first: nothing is unpacked beyond what was signed."""
        names = sorted(self._archive.namelist())
        same(Check.CONTENTS, "the archive", "the list of its files", names, sorted([MANIFEST, *MEMBERS]))
        for name in MEMBERS:
            stated = self._manifest["files"][name]
            same(Check.CONTENTS, name, "its size", self._archive.getinfo(name).file_size, stated["bytes"])
            with self._archive.open(name) as file:
                digest = hashlib.sha256()
                while part := file.read(2**20):
                    digest.update(part)
            if digest.hexdigest() != stated["sha256"]:
                raise Difference(Check.CONTENTS, name, "it was changed after the archive was signed")

    def _read_rounds(self) -> Json:
        selection = self._manifest["selection"]
        is_everything = not (selection["player"] or selection["from"] or selection["to"])
        rounds, incomplete, last = 0, 0, ("", 0)
        for place, bundle in self._lines(BUNDLES):
            try:
                contents = open_bundle(bundle, self._keys)
            except Difference as difference:
                raise Difference(difference.check, f"{place}, {difference.place}", difference.detail) from None
            same(Check.CONTENTS, place, "its checkpoint", bundle["checkpoint"], self._manifest["checkpoint"])
            opened, summary = contents.reading.events[0], bundle["summary"]
            position = (opened.stream, opened.body["number"])
            if position <= last or not _is_selected(summary, selection):
                raise Difference(
                    Check.CONTENTS, place, "this round is repeated, out of order, or not one of those selected"
                )
            if is_everything:
                same(Check.CONTENTS, place, "its number", position[1], last[1] + 1 if position[0] == last[0] else 1)
            self._sheets.add_round(summary, contents.players)
            rounds, incomplete, last = rounds + 1, incomplete + (not summary["complete"]), position
        return {"rounds": rounds, "incomplete_rounds": incomplete}

    def _lines(self, name: str) -> Iterator[tuple[str, Json]]:
        with self._archive.open(name) as file:
            for number, raw in enumerate(iter(lambda: file.readline(MOST_BYTES + 1), b""), 1):
                yield f"{name} line {number}", load(raw)


def _is_selected(summary: Json, selection: Json) -> bool:
    players = {bet["player"] for bet in summary["bets"]}
    return (
        selection["table"] in (None, summary["table"])
        and (selection["from"] or "") <= summary["opened_at"] < (selection["to"] or "~")
        and (players - {None} == {selection["player"]} if selection["player"] else None not in players)
    )
