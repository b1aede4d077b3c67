"""The code that is installed, as hashes. It needs no database."""

import re
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

PACKAGES = ("audit", "config", "core", "games", "operators", "wallets")
SUFFIXES = (".py", ".sql", ".js", ".html", ".po")
_SOURCE_DIR = Path(__file__).resolve().parents[2]
_MAX_NAMED = 10


@dataclass(frozen=True)
class Manifest:
    files: dict[str, str]  # path: SHA-256

    @property
    def text(self) -> str:
        """The manifest in the format of `sha256sum`, so that a lab can check it without running any of this code."""
        return "".join(f"{digest}  {path}\n" for path, digest in sorted(self.files.items()))

    @property
    def digest(self) -> str:
        return sha256(self.text.encode()).hexdigest()

    def fault(self, approved: str) -> str:
        """Says how it differs from an approved manifest or its digest. The text is empty if it does not differ."""
        if re.fullmatch(r"[0-9a-fA-F]{64}", approved.strip()):
            return (
                "" if approved.strip().lower() == self.digest else f"the digest is {self.digest}, which is not approved"
            )
        files = {}
        for number, line in enumerate(approved.splitlines(), 1):
            if match := re.fullmatch(r"([0-9a-fA-F]{64})\s+\*?(?:\./)?(.+)", line.strip()):
                files[match[2]] = match[1].lower()
            elif line.strip():
                return f"line {number} of the approved manifest is not a SHA-256 and a path"
        odd = sorted(path for path in files.keys() | self.files.keys() if files.get(path) != self.files.get(path))
        named = [f"{path} {self._change(path, files)}" for path in odd[:_MAX_NAMED]]
        return "; ".join([*named, f"and {len(odd) - len(named)} more"] if len(odd) > len(named) else named)

    def _change(self, path: str, approved: dict[str, str]) -> str:
        return "is missing" if path not in self.files else "was changed" if path in approved else "was added"


def code_manifest(root: Path = _SOURCE_DIR) -> Manifest:
    paths = (path for package in PACKAGES for path in (root / package).rglob("*") if path.suffix in SUFFIXES)
    return Manifest(
        {path.relative_to(root).as_posix(): sha256(path.read_bytes()).hexdigest() for path in sorted(paths)}
    )
