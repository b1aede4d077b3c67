"""Ids, times and JSON, as events and the API write them."""

import json
import os
import re
import time
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

import orjson
import rfc8785

Json = dict[str, Any]

_ENUMS_AS_KEYS = orjson.OPT_NON_STR_KEYS
_FRACTION = re.compile(r"[.e][-+]?\d+[,\]}]")


def to_json(content: Json) -> str:
    try:
        return orjson.dumps(content, option=_ENUMS_AS_KEYS).decode()
    except orjson.JSONEncodeError:  # an error may quote text that UTF-8 cannot hold
        return json.dumps(content, separators=(",", ":"))


def canonical(content: Json) -> str:
    """Serialises by RFC 8785. The quicker orjson differs only in fractions and in the order of non-ASCII keys."""
    text = orjson.dumps(content, option=_ENUMS_AS_KEYS | orjson.OPT_SORT_KEYS | orjson.OPT_STRICT_INTEGER).decode()
    return text if text.isascii() and not _FRACTION.search(text) else rfc8785.dumps(content).decode()


def new_id() -> UUID:
    """Returns a version 7 UUID (RFC 9562). It starts with the time, so new rows land at the end of an index."""
    return id_from(time.time_ns() // 1_000_000, os.urandom(10))


def id_from(milliseconds: int, noise: bytes) -> UUID:
    raw = bytearray(milliseconds.to_bytes(6, "big") + noise[:10])
    raw[6] = 0x70 | raw[6] & 0x0F
    raw[8] = 0x80 | raw[8] & 0x3F
    return UUID(bytes=bytes(raw))


def timestamp(moment: datetime) -> str:
    """Formats a time by RFC 3339 in UTC, always with microseconds, so that text order is time order."""
    return moment.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


def timestamp_or_none(moment: datetime | None) -> str | None:
    return timestamp(moment) if moment else None
