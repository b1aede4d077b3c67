"""JSON bodies, bounded in size and depth before they are parsed."""

import json
import re
from collections.abc import Mapping
from itertools import accumulate
from typing import IO, Any, NoReturn

from rest_framework.parsers import BaseParser

from core.api.bodies import MAX_BODY_BYTES
from core.errors import Refusal
from core.json_keys import object_without_repeats

MAX_DEPTH = 32

# An unclosed string runs to the end, so that the scan stays linear whatever is sent.
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]|\\.)*+"?|[\[\]{}]', re.DOTALL)
_DEPTH_CHANGE = {"[": 1, "{": 1, "]": -1, "}": -1}


class BoundedJSONParser(BaseParser):
    media_type = "application/json"

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        raw = stream.read(MAX_BODY_BYTES + 1)
        if len(raw) > MAX_BODY_BYTES:
            raise Refusal("body_too_large", f"Must be {MAX_BODY_BYTES} bytes at most.", status=413, field="body")
        try:
            text = raw.decode("utf-8-sig")
            depths = accumulate(_DEPTH_CHANGE.get(token, 0) for token in _STRING_OR_BRACKET.findall(text))
            if max(depths, default=0) > MAX_DEPTH:
                raise Refusal("body_too_deep", f"Must nest {MAX_DEPTH} levels at most.", status=400, field="body")
            return json.loads(text, object_pairs_hook=object_without_repeats, parse_constant=_refuse_constant)
        except ValueError as error:
            raise Refusal("invalid_json", f"Not valid JSON in UTF-8: {error}.", status=400, field="body") from None


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a number")
