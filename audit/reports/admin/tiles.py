"""The home page's tiles, which count whatever needs attention. Other packages add their own with `@tile`."""

from collections.abc import Callable
from typing import NamedTuple

from django.http import HttpRequest
from django.utils import timezone

from operators.admin.access import operator_of, staff_of
from operators.admin.display import Tone, list_url
from operators.alerts.models import Alert
from operators.approvals.deciding import waiting_for
from operators.approvals.models import Approval
from operators.models import Operator
from wallets.remote import outbox
from wallets.remote.models import Delivery


class Tile(NamedTuple):
    title: str
    figure: object
    url: str
    tone: Tone = "plain"
    note: str = ""


# None hides the tile, as from a role that could not follow its link. It runs on each visit, so keep it cheap.
Draw = Callable[[HttpRequest], Tile | None]
_TILES: list[tuple[int, Draw]] = []


def tile(*, order: int) -> Callable[[Draw], Draw]:
    def register(draw: Draw) -> Draw:
        _TILES.append((order, draw))
        _TILES.sort(key=lambda each: each[0])
        return draw

    return register


def tiles_for(request: HttpRequest) -> list[Tile]:
    return [drawn for _, draw in _TILES if (drawn := draw(request))]


@tile(order=10)
def alerts(request: HttpRequest) -> Tile:
    unresolved = operator_of(request).alerts.filter(resolved_at=None)
    count, critical = unresolved.count(), unresolved.filter(severity=Alert.Severity.CRITICAL).count()
    tone: Tone = "bad" if critical else "warning" if count else "good"
    return Tile("Open alerts", count, list_url(Alert, state="open"), tone, f"{critical} critical" if critical else "")


@tile(order=20)
def approvals(request: HttpRequest) -> Tile:
    operator, pending = operator_of(request), Approval.Status.PENDING
    count = operator.approvals.filter(status=pending).count()
    own = len(waiting_for(operator=operator, staff=staff_of(request), now=timezone.now()))
    url, note = list_url(Approval, status__exact=pending), f"You can decide {own}" if own else ""
    return Tile("Pending approvals", count, url, "warning" if count else "good", note)


@tile(order=40)
def undelivered_payments(request: HttpRequest) -> Tile:
    operator = operator_of(request)
    waiting = outbox.undelivered().filter(operator=operator)
    count, failing = waiting.count(), waiting.exclude(last_error="").count()
    note = "No outside wallet" if operator.wallet == Operator.Wallet.TRANSFER and not count else ""
    url = list_url(Delivery, state__exact=Delivery.State.PENDING)
    if failing:
        return Tile("Undelivered payments", count, url, "bad", f"{failing} being tried again")
    return Tile("Undelivered payments", count, url, "good", "On their way" if count else note)
