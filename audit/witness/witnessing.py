"""Holding the log of today against a checkpoint that it signed before."""

import os
import tempfile
import urllib.request
from collections.abc import Sequence
from http.client import HTTPException
from pathlib import Path
from urllib.parse import urlsplit

from audit.verifier.differences import Check, Difference, well_formed
from audit.verifier.files import Unreadable, as_text, load, read_bytes
from audit.verifier.merkle import proves_consistency
from audit.verifier.notes import Checkpoint, Key, decode

_MAX_ANSWER_BYTES = 2**16
_TIMEOUT_SECONDS = 30


class Log:
    """A server's log, as of the moment when this was made. Nothing that it says is believed without the key."""

    def __init__(self, url: str, keys: Sequence[Key]) -> None:
        self._url = url.strip().rstrip("/").removesuffix("/checkpoint").removesuffix("/v1/log")
        self.note = as_text(self._get("checkpoint"))
        if "\n\n— " not in self.note:
            raise Unreadable(f"{self._url}/v1/log/checkpoint does not answer with a checkpoint")
        self.checkpoint = Checkpoint.open(self.note, keys, place="the server's checkpoint")

    def check_extends(self, old: Checkpoint, name: str) -> None:
        new = self.checkpoint
        if new.origin != old.origin:
            raise Difference(Check.CHECKPOINT, name, f"it is of the log {old.origin}, and the server's is {new.origin}")
        if new.size < old.size:
            raise Difference(Check.CHECKPOINT, name, f"the log was shortened, from {old.size} events to {new.size}")
        proof = []
        if 0 < old.size < new.size:
            answer = load(self._get(f"consistency?from={old.size}&to={new.size}"))
            with well_formed(Check.CHECKPOINT, "the server's proof"):
                proof = [decode(each) for each in answer["proof"]]
        if not proves_consistency(proof, old_size=old.size, old_root=old.root, size=new.size, root=new.root):
            raise Difference(Check.CHECKPOINT, name, f"the log was rewritten within its first {old.size} events")

    def _get(self, route: str) -> bytes:
        url = f"{self._url}/v1/log/{route}"
        try:
            if urlsplit(url).scheme not in ("http", "https"):
                raise Unreadable(f"URL: {self._url!r} must start with https:// or http://")
            with urllib.request.build_opener(_NoRedirects).open(url, timeout=_TIMEOUT_SECONDS) as answer:
                return bytes(answer.read(_MAX_ANSWER_BYTES))
        except (OSError, HTTPException, ValueError) as error:
            raise Unreadable(f"{url}: {error}") from None


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """The server that is being watched must not choose what the witness's machine connects to."""

    def redirect_request(self, *arguments: object, **options: object) -> None:
        return None


def recall(state: Path, keys: Sequence[Key]) -> Checkpoint | None:
    if not state.exists():
        return None
    try:
        return Checkpoint.open(as_text(read_bytes(state)).replace("\r\n", "\n"), keys, place=str(state))
    except Difference as difference:
        raise Unreadable(f"{difference}. After a change of key, give both keys once.") from None


def keep(path: Path, note: str) -> None:
    """Whole or not at all: a witness that loses its checkpoint has lost everything."""
    try:
        with tempfile.NamedTemporaryFile("wb", dir=path.parent, delete=False) as draft:
            draft.write(note.encode())
            draft.flush()
            os.fsync(draft.fileno())
        Path(draft.name).replace(path)
    except OSError as error:
        raise Unreadable(f"{path}: {error.strerror}") from None
