"""Who is asking, for which operator, and what their role allows."""

from collections.abc import Collection

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest

from operators.models import Operator, Staff

Roles = Collection[str]

MANAGER = Staff.Role.MANAGER
COMPLIANCE = Staff.Role.COMPLIANCE
FINANCE = Staff.Role.FINANCE
SUPPORT = Staff.Role.SUPPORT
REGULATOR = Staff.Role.REGULATOR
EVERYONE: Roles = tuple(Staff.Role)


def staff_of(request: HttpRequest) -> Staff:
    if not isinstance(request.user, Staff):
        raise PermissionDenied
    return request.user


def may(request: HttpRequest, roles: Roles) -> bool:
    """A superuser has every role, and so cannot do what no role may."""
    staff = staff_of(request)
    return staff.role in roles or (staff.is_superuser and bool(roles))


def require(request: HttpRequest, roles: Roles) -> None:
    if not may(request, roles):
        raise PermissionDenied


def operators_of(request: HttpRequest) -> list[Operator]:
    if "staff_operators" not in vars(request):
        staff = staff_of(request)
        operators = Operator.objects.all() if staff.is_superuser else staff.operators.all()
        vars(request)["staff_operators"] = list(operators.order_by("name"))
    found: list[Operator] = vars(request)["staff_operators"]
    return found


def operator_of(request: HttpRequest) -> Operator:
    """The one operator whose rows this request may see and change. Its path names it; the login session never does."""
    operator: Operator = vars(request)["operator"]
    return operator
