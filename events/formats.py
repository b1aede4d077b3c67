"""Ids, times and JSON, as events and the API write them."""

import os
import time
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

Json = dict[str, Any]


def new_id() -> UUID:
    """A version 7 UUID (RFC 9562). It starts with the time, so new rows land together at the end of an index."""
    return id_from(time.time_ns() // 1_000_000, os.urandom(10))


def id_from(milliseconds: int, noise: bytes) -> UUID:
    raw = bytearray(milliseconds.to_bytes(6, "big") + noise[:10])
    raw[6] = 0x70 | raw[6] & 0x0F
    raw[8] = 0x80 | raw[8] & 0x3F
    return UUID(bytes=bytes(raw))


def timestamp(moment: datetime) -> str:
    """RFC 3339 in UTC, always with microseconds, so that text order is time order."""
    return moment.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


def timestamp_or_none(moment: datetime | None) -> str | None:
    return timestamp(moment) if moment else None
