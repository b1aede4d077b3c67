"""JSON that is already written, as an HTTP answer."""

import json

from django.http import HttpResponse

from operators.refusals import Refusal

PROBLEM_TYPE = "application/problem+json"


def json_response(body: str, status: int) -> HttpResponse:
    return HttpResponse(body, status=status, content_type=PROBLEM_TYPE if status >= 400 else "application/json")


def problem_response(refusal: Refusal) -> HttpResponse:
    response = json_response(json.dumps(refusal.as_problem(), separators=(",", ":")), refusal.status)
    if refusal.status == 401:
        response["WWW-Authenticate"] = "Bearer"
    return response
