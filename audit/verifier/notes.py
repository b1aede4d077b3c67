"""Signed notes and checkpoints, as C2SP's `signed-note` and `tlog-checkpoint` define them."""

import base64
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from audit.verifier.differences import Check, Difference

_ED25519 = b"\x01"
_MAX_SIGNATURES = 100


def encode(raw: bytes) -> str:
    return base64.b64encode(raw).decode()


def decode(text: str) -> bytes:
    """Accepts only canonical base64, so that no character can change unnoticed."""
    raw = base64.b64decode(text, validate=True)
    if encode(raw) != text:
        raise ValueError("not canonical base64")
    return raw


@dataclass(frozen=True)
class Key:
    """A public verifier key. Its name is the log's."""

    name: str
    public: bytes

    def __str__(self) -> str:
        return f"{self.name}+{self.id.hex()}+{encode(_ED25519 + self.public)}"

    @cached_property
    def id(self) -> bytes:
        return sha256(self.name.encode() + b"\n" + _ED25519 + self.public).digest()[:4]

    @classmethod
    def parse(cls, text: str) -> "Key":
        if match := re.fullmatch(r"([^\s+]+)\+([0-9a-fA-F]{8})\+(A[A-Za-z0-9+/]{43})", text.strip()):
            raw = decode(match[3])
            if raw[:1] == _ED25519 and (key := cls(match[1], raw[1:])).id.hex() == match[2].lower():
                return key
        raise ValueError("this is not a verifier key; `audit_key` prints one, such as cutcard+1a2b3c4d+AQ…")

    def verifies(self, text: str, signature: bytes) -> bool:
        try:
            Ed25519PublicKey.from_public_bytes(self.public).verify(signature, text.encode())
        except InvalidSignature:
            return False
        return True


def signature_line(key: Key, signature: bytes) -> str:
    return f"— {key.name} {encode(key.id + signature)}\n"


def open_note(note: object, keys: Sequence[Key], *, check: Check, place: str) -> tuple[str, list[Key]]:
    """Returns the note's text and the keys that signed it, of which there must be one. Other signatures are ignored."""
    text, _, signatures = note.rpartition("\n\n") if isinstance(note, str) else ("", "", "")
    lines = signatures.split("\n")
    if not text or lines.pop() or not 0 < len(lines) <= _MAX_SIGNATURES:
        raise Difference(check, place, "it is not a signed note")
    signers = []
    for line in lines:
        try:
            dash, name, encoded = line.split(" ")
            raw = decode(encoded)
            found = [key for key in keys if (dash, name, raw[:4]) == ("—", key.name, key.id)]
            if found and not found[0].verifies(text + "\n", raw[4:]):
                raise Difference(check, place, "it is not what the key signed")
        except ValueError:
            raise Difference(check, place, "it is not a signed note") from None
        signers += found
    if not signers:
        raise Difference(check, place, "it is not signed by the given key")
    return text + "\n", signers


@dataclass(frozen=True)
class Checkpoint:
    origin: str
    size: int
    root: bytes

    @property
    def text(self) -> str:
        return f"{self.origin}\n{self.size}\n{encode(self.root)}\n"

    @classmethod
    def open(cls, note: object, keys: Sequence[Key], *, place: str = "the checkpoint") -> "Checkpoint":
        text, signers = open_note(note, keys, check=Check.CHECKPOINT, place=place)
        match = re.fullmatch(r"([^\n]+)\n(0|[1-9][0-9]{0,18})\n([A-Za-z0-9+/]{42}[AEIMQUYcgkosw048]=)\n", text)
        if not match or match[1] not in [key.name for key in signers]:
            raise Difference(Check.CHECKPOINT, place, "it is not a checkpoint of this log")
        return cls(match[1], int(match[2]), decode(match[3]))
