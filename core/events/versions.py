"""Versions of what is stored. A release writes the latest of each format, and reads all earlier ones."""

from collections.abc import Collection


def require_version(name: str, version: object, known: Collection[int]) -> None:
    if type(version) is not int or version not in known:
        raise ValueError(f"{name} version {version!r} is unknown to this release of Cutcard")
