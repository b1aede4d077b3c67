"""Strict input: nothing is coerced, nothing is ignored, and every refusal names its field."""

import unicodedata
from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import cache
from typing import Any
from uuid import UUID

from rest_framework import serializers

from core.currencies import parse_currency
from core.errors import Invalid
from core.formats import Json


class Input(serializers.Serializer[Any]):
    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping) and (unknown := [key for key in data if key not in self.fields]):
            fault = f"Unknown field; the fields are {', '.join(self.fields)}."
            raise serializers.ValidationError({key[:64]: [fault] for key in unknown[:10]})
        return super().to_internal_value(data)

    @classmethod
    def read(cls, data: object) -> Json:
        if not isinstance(data, Mapping):
            raise Invalid({"body": "Must be a JSON object."})
        try:
            return dict(_shared(cls).run_validation(dict(data.items())))
        except serializers.ValidationError as error:
            raise Invalid(dict(_faults("", error.detail))) from None


@cache
def _shared(kind: type[Input]) -> Input:
    """Making a serializer copies all of its fields. Validating changes nothing in it, so one serves every request."""
    return kind()


def _faults(path: str, errors: Any) -> Iterator[tuple[str, str]]:
    if isinstance(errors, list) and all(isinstance(error, str) for error in errors):
        yield path or "body", " ".join(errors)
        return
    for key, inner in errors.items() if isinstance(errors, Mapping) else enumerate(errors):
        step = f"[{key}]" if isinstance(key, int) else "" if key == "non_field_errors" else f".{key}"
        if inner:
            yield from _faults((path + step).removeprefix("."), inner)


class Whole(serializers.IntegerField):
    """A JSON integer. `true`, `"5"` and `5.0` are refused: each is a sign of a mistake about units."""

    default_error_messages = {"invalid": "Must be a whole number, written without quotes or a decimal point."}

    def to_internal_value(self, data: Any) -> int:
        if type(data) is not int:
            self.fail("invalid")
        return data


class Flag(serializers.BooleanField):
    def to_internal_value(self, data: Any) -> bool:
        if not isinstance(data, bool):
            self.fail("invalid")
        return data


class Text(serializers.CharField):
    """Text on one line, kept exactly as it was sent."""

    default_error_messages = {"unprintable": "Must not hold {character}: control characters and lone surrogates."}

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(trim_whitespace=False, **kwargs)

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        for character in data:
            if unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp"):
                self.fail("unprintable", character=f"U+{ord(character):04X}")
        return data


class CurrencyCode(Text):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(help_text="An ISO 4217 code, such as EUR.", **kwargs)

    def to_internal_value(self, data: Any) -> str:
        try:
            return parse_currency(super().to_internal_value(data))
        except ValueError as error:
            raise serializers.ValidationError(str(error)) from None


class Moment(serializers.DateTimeField):
    def to_internal_value(self, value: Any) -> datetime:
        # In a query string, the plus sign of an offset that nobody escaped arrives as a space.
        if isinstance(value, str) and value[-6:-5] == " " and "T" in value:
            value = f"{value[:-6]}+{value[-5:]}"
        return super().to_internal_value(value)


class Word(serializers.ChoiceField):
    """A choice of lower-case words, which is accepted in any case and with stray spaces."""

    def to_internal_value(self, data: Any) -> str:
        word = data.strip().lower() if isinstance(data, str) else ""
        if word not in self.choices:
            raise serializers.ValidationError(f"Must be one of {', '.join(self.choices)}.")
        return word


class Id(serializers.UUIDField):
    def to_internal_value(self, data: Any) -> UUID:
        if not isinstance(data, str):
            self.fail("invalid")
        return super().to_internal_value(data.strip())
