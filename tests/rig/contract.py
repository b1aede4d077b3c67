"""Holds every answer that a test receives against the OpenAPI document."""

import json
import re
from functools import cache

from drf_spectacular.generators import SchemaGenerator
from jsonschema import Draft202012Validator


@cache
def _document():
    document = json.loads(json.dumps(SchemaGenerator().get_schema(public=True), default=str))
    for schema in document["components"]["schemas"].values():
        schema.setdefault("additionalProperties", False)  # so that a field left undocumented fails too
    return document


def check_answer(method, path, status, content_type, body):
    document = _document()
    for template in sorted(document["paths"], key=len, reverse=True):
        operation = document["paths"][template].get(method.lower())
        if operation and re.fullmatch(re.sub(r"\{\w+\}", ".+", template), path.partition("?")[0]):
            answers = operation["responses"]
            described = answers.get(str(status)) or answers[f"{status // 100}XX"]
            if content_type.endswith("json"):
                schema = described["content"][content_type]["schema"]
                Draft202012Validator(schema | {"components": document["components"]}).validate(body)
            return
