"""The Content-Security-Policy of every page that a player sees."""

from django.http import HttpResponse

ANY_SITE = "*"

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'self'; require-trusted-types-for 'script'"
)


def with_policy(response: HttpResponse, *, framed_by: str = "'self'") -> HttpResponse:
    response["Content-Security-Policy"] = f"{_POLICY}; frame-ancestors {framed_by}"
    return response
