"""The reason that staff give for a change."""

from operators.refusals import Invalid

MOST_REASON_LENGTH = 500


def parse_reason(text: str) -> str:
    if not 0 < len(reason := text.strip()) <= MOST_REASON_LENGTH or "\0" in reason:
        raise Invalid({"reason": f"Give a reason of {MOST_REASON_LENGTH} characters at most."})
    return reason
