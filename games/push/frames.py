"""The wire format of the stream."""

import json

from core.formats import Json

# The header by which a view asks `streams` to keep its response open. It holds the session's id, and is never sent on.
HANDOVER = "x-cutcard-stream"
HEARTBEAT = b": alive\n\n"
EVENT_SCHEMA = {
    "type": "object",
    "required": ["event", "data"],
    "properties": {"event": {"enum": ["view", "closed"]}, "data": {"type": "string", "description": "JSON."}},
}


def frame(event: str, data: Json) -> bytes:
    return f"event: {event}\ndata: {json.dumps(data, separators=(',', ':'))}\n\n".encode()
