"""The reason that staff give for a change."""

from core.errors import Invalid

MAX_REASON_LENGTH = 500


def parse_reason(text: str) -> str:
    if not 0 < len(reason := text.strip()) <= MAX_REASON_LENGTH or "\0" in reason:
        raise Invalid({"reason": f"Give a reason of {MAX_REASON_LENGTH} characters at most."})
    return reason
