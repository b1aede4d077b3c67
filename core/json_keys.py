"""A key that JSON gives twice is refused, in a request or a file. Commands use this without loading the API."""

from typing import Any


def object_without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result: dict[str, Any] = {}
    for key, value in pairs:
        if key in result:
            raise ValueError(f"{key!r} is given twice")
        result[key] = value
    return result
