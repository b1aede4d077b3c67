"""Options that the commands about odds share."""

import json
import os
import re
import tomllib
from argparse import ArgumentTypeError
from collections.abc import Callable

from django.core.management.base import CommandParser

from core.commands import BadInput, read_text
from core.json_keys import object_without_repeats
from games.engine.rules import PRESETS, Rules
from games.engine.schema import RANGES, InvalidRules, parse_rules

MAX_COUNT = 10**15
MAX_JOBS = 1024


def add_rules(parser: CommandParser) -> None:
    parser.add_argument(
        "--rules", required=True, help=f"a preset ({', '.join(PRESETS)}), or a JSON or TOML file; - is standard input"
    )


def add_shoe_options(parser: CommandParser) -> None:
    parser.add_argument("--decks", type=whole(*RANGES["decks"]), default=8, metavar="N", help="8 by default")
    parser.add_argument(
        "--seed", type=whole(0), metavar="N", help="makes a run repeatable; else seeds come from the operating system"
    )


def whole(minimum: int, maximum: int | None = None) -> Callable[[str], int]:
    """Returns a parser for 1000000, 1_000_000 and 1e6. It refuses commas and points, which differ by country."""

    def read(text: str) -> int:
        if not (parts := re.fullmatch(r"([0-9]{1,100})(?:e([0-9]{1,2}))?", text.strip().lower().replace("_", ""))):
            raise ArgumentTypeError(f"{text!r} is not a whole number from {minimum}; write it as 1000000 or 1e6")
        number: int = int(parts[1]) * 10 ** int(parts[2] or 0)
        if number < minimum:
            raise ArgumentTypeError(f"{text} is less than {minimum}")
        if maximum is not None and number > maximum:
            raise ArgumentTypeError(f"{text} is more than {maximum}")
        return number

    return read


def read_rules(source: str) -> Rules:
    if preset := PRESETS.get(source.strip().lower()):
        return preset
    if source != "-" and not os.access(source, os.F_OK):
        raise BadInput(f"--rules: {source!r} is neither a file nor one of {', '.join(PRESETS)}")
    text = read_text(source)
    if not text.strip():
        raise BadInput(f"{source}: the file is empty")
    # The content decides the format, since editors add .txt to names. TOML never starts with a brace.
    form = "JSON" if text.lstrip().startswith("{") or source.lower().endswith(".json") else "TOML"
    try:
        stated = json.loads(text, object_pairs_hook=object_without_repeats) if form == "JSON" else tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{source}: not valid {form}: {error}") from None
    try:
        return parse_rules(stated)
    except InvalidRules as error:
        raise BadInput(f"{source}: {error}") from None
