"""Refuses a JSON object that repeats a key. It has its own module so that commands need not load the API."""

from typing import Any


def object_without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result: dict[str, Any] = {}
    for key, value in pairs:
        if key in result:
            raise ValueError(f"{key!r} is given twice")
        result[key] = value
    return result
