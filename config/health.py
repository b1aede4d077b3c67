"""What a load balancer asks."""

from django.db import Error as DatabaseError
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from core.commands import migrations_pending


@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    """The process answers."""
    return JsonResponse({"status": "ok"})


@require_safe
def readyz(request: HttpRequest) -> JsonResponse:
    """The process can deal. That needs the database and nothing else: play goes on without Redis or a worker."""
    try:
        status = "migrations pending" if migrations_pending() else "ok"
    except DatabaseError:
        status = "database unreachable"
    return JsonResponse({"status": status}, status=200 if status == "ok" else 503)
