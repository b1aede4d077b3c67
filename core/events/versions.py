"""Versions of what is stored. A release writes the latest of each format, and reads all earlier ones."""

from collections.abc import Collection

# The kinds of event whose format is past version 1. Their events state it in `version`.
EVENT_VERSIONS = {
    "decision.refused": 2,  # its time is the click's arrival; in version 1 it could be the end of a wallet's call
}


def require_version(name: str, version: object, known: Collection[int]) -> None:
    if type(version) is not int or version not in known:
        raise ValueError(f"{name} version {version!r} is unknown to this release of Cutcard")
