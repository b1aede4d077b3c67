"""Cursor paging. A cursor names the last row given, so a page costs the same however deep it is."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable
from typing import TypeVar

from django.conf import settings
from drf_spectacular.utils import inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.utils.urls import replace_query_param

from core.api.inputs import Input, Text
from core.errors import Invalid
from core.formats import Json

Position = TypeVar("Position")


class PageQuery(Input):
    cursor = Text(required=False, allow_blank=True, max_length=200, help_text="From the page before.")
    limit = serializers.IntegerField(min_value=1, max_value=500, default=50)


def read_cursor(cursor: str | None, parse: Callable[[str], Position]) -> Position | None:
    if not cursor:
        return None
    try:
        return parse(urlsafe_b64decode(cursor + "==").decode())
    except (ValueError, OverflowError):
        raise Invalid({"cursor": "This is not a cursor that this route gave out."}) from None


def write_cursor(position: str) -> str:
    return urlsafe_b64encode(position.encode()).decode().rstrip("=")


def page(request: Request, results: list[Json], *, position: str | None, more: bool) -> Json:
    cursor = write_cursor(position) if position else None
    address = settings.PUBLIC_URL + request.get_full_path()
    following = replace_query_param(address, "cursor", cursor) if more and cursor else None
    return {"results": results, "cursor": cursor, "next": following}


def page_of(item: type[serializers.Serializer[Json]]) -> serializers.Serializer[Json]:
    """Describe a `page` of these items for the OpenAPI document."""
    return inline_serializer(
        f"{item.__name__}Page",
        {
            "results": item(many=True),
            "cursor": serializers.CharField(allow_null=True, help_text="Send it back to go on after this page."),
            "next": serializers.CharField(allow_null=True, help_text="The next page's address; null at the end."),
        },
    )
