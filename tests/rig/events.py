"""Events that no declared kind would write: those of other releases, and fillers."""

from core.events.kinds import KINDS, Payload


def undeclared(kind, /, **body):
    return Payload(kind, body, KINDS[kind].version if kind in KINDS else 1)
