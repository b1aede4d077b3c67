"""A seamless wallet in the back office: its settings, its debits and its outbox."""

from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.utils import timezone
from django.utils.html import format_html

from operators import vault
from operators.admin.access import EVERYONE, FINANCE, MANAGER, SUPPORT, operator_of, staff_of
from operators.admin.base import ScopedAdmin
from operators.admin.buttons import button, panel
from operators.admin.display import Tone, badge, facts, link, list_url, when
from operators.admin.forms import OfficeForm, ReasonForm
from operators.admin.menu import Entry
from operators.admin.pages import show
from operators.models import Operator
from wallets.admin.money import money
from wallets.remote import configuration, outbox
from wallets.remote.client import find_wallet
from wallets.remote.models import Debit, Delivery
from wallets.remote.protocols.hub88 import public_key_of

_TONES: dict[str, Tone] = {"pending": "warning", "delivered": "good", "rolled_back": "warning", "resolved": "info"}


def failing_deliveries(request: HttpRequest) -> int:
    return outbox.undelivered().filter(operator=operator_of(request)).exclude(last_error="").count()


@admin.register(Delivery)
class DeliveryAdmin(ScopedAdmin[Delivery]):
    roles = EVERYONE
    menu = Entry("Money", "outbox", title="Wallet outbox", order=60, badge=failing_deliveries)
    list_display = ("created_at", "what", "player", "sum", "status", "tries")
    list_filter = ("state", "kind")
    list_select_related = ("player",)
    fields = ("id", "what", "player", "sum", "status", "debit", "created_at", "tries", "last_error", "next", "ended_at")
    ordering = ("-created_at",)
    search_fields = ("id__exact", "debit__id__exact", "player__external_id__exact")

    def what(self, delivery: Delivery) -> str:
        return delivery.get_kind_display() + (f" ({delivery.reason})" if delivery.reason else "")

    @admin.display(description="Amount")
    def sum(self, delivery: Delivery) -> str:
        return money(delivery.amount, delivery.currency)

    def status(self, delivery: Delivery) -> str:
        return badge(delivery.get_state_display(), _TONES[delivery.state])

    @admin.display(description="Next try")
    def next(self, delivery: Delivery) -> str:
        return when(None if delivery.ended_at else delivery.due_at)


@admin.register(Debit)
class DebitAdmin(ScopedAdmin[Debit]):
    roles = EVERYONE
    menu = Entry("Money", "sync_alt", title="Wallet debits", order=59)
    list_display = ("created_at", "player", "sum", "status", "why")
    list_filter = ("state",)
    list_select_related = ("player",)
    fields = ("id", "player", "sum", "status", "why", "round_id", "bet_id", "created_at", "ended_by")
    ordering = ("-created_at",)
    search_fields = ("id__exact", "bet_id__exact", "player__external_id__exact")

    @admin.display(description="Amount")
    def sum(self, debit: Debit) -> str:
        return money(debit.amount, debit.currency)

    def status(self, debit: Debit) -> str:
        return badge(debit.get_state_display(), _TONES.get(debit.state, "plain"))

    @admin.display(description="Why it was not played")
    def why(self, debit: Debit) -> str:
        return debit.cause.replace("_", " ").capitalize()

    def ended_by(self, debit: Debit) -> str:
        delivery = debit.deliveries.order_by("created_at").first()
        return link(delivery) if delivery else ""


@button(
    Delivery,
    "Resolve by hand",
    roles=(FINANCE, MANAGER),
    shown=lambda delivery: not delivery.ended_at,
    explain=(
        "Cutcard will stop sending this. First see that the wallet has it exactly once, under this id: an earlier try "
        "may have arrived although its answer did not."
    ),
    danger=True,
)
def resolve(request: HttpRequest, delivery: Delivery, data: dict[str, Any]) -> str:
    outbox.resolve_by_hand(delivery=delivery, actor=staff_of(request).actor, now=timezone.now(), **data)
    return "It is resolved, and will not be sent again."


@button(
    Delivery,
    "Try all again now",
    roles=(FINANCE, MANAGER, SUPPORT),
    form=OfficeForm,
    on_list=True,
    explain="What has failed is sent again at once, under the same ids, so nothing can be paid twice.",
)
def retry(request: HttpRequest, row: None, data: dict[str, Any]) -> str:
    count = outbox.retry_now(operator=operator_of(request), now=timezone.now())
    return f"Being sent again: {count}."


def _is_remote(operator: Operator) -> bool:
    return operator.wallet != Operator.Wallet.TRANSFER


def _has_secrets(operator: Operator, count: int) -> bool:
    wallet = find_wallet(operator.id) if operator.wallet == Operator.Wallet.SEAMLESS else None
    return wallet is not None and count == 1 + bool(wallet.encrypted_old_key)


@panel(Operator, "Wallet", order=20)
def wallet_panel(request: HttpRequest, operator: Operator) -> str:
    if not (wallet := find_wallet(operator.id)):
        return badge("Not set up: no stake can be made", "bad") if _is_remote(operator) else ""
    waiting = outbox.undelivered().filter(operator=operator).count()
    pairs: list[tuple[str, object]] = [
        ("Address", wallet.url),
        ("Seconds for a call", wallet.seconds),
        ("Calls at once", wallet.most_calls),
        ("Not delivered", link(list_url(Delivery, state__exact=Delivery.State.PENDING), waiting)),
    ]
    if operator.wallet == Operator.Wallet.HUB88:
        pairs.append(("Cutcard's public key", _copyable(public_key_of(vault.decrypt(wallet.encrypted_key)))))
    return facts(pairs)


class WalletForm(ReasonForm):
    url = forms.CharField(label="Address", help_text="Such as https://wallet.casino.example/cutcard")
    seconds = forms.IntegerField(label="Seconds for a call", initial=5, help_text="A slower debit is rolled back.")
    most_calls = forms.IntegerField(label="Calls at once", initial=16, help_text="From each of Cutcard's processes.")
    hub88_public_key = forms.CharField(label="Hub88's public key", widget=forms.Textarea)

    def prepare(self) -> None:
        if self.row.wallet != Operator.Wallet.HUB88:
            del self.fields["hub88_public_key"]
        if wallet := find_wallet(self.row.id):
            self.initial = {name: getattr(wallet, name) for name in self.fields if name != "reason"}


@button(
    Operator,
    "Wallet settings",
    roles=(MANAGER,),
    form=WalletForm,
    shown=_is_remote,
    explain="Every stake, and every credit still owed, goes to this address from the moment that you save it.",
)
def wallet_settings(request: HttpRequest, operator: Operator, data: dict[str, Any]) -> str | HttpResponseBase:
    shown = configuration.configure_wallet(operator=operator, actor=staff_of(request).actor, now=timezone.now(), **data)
    return _show_secret(request, operator, shown["wallet_secret"]) if "wallet_secret" in shown else "Saved."


@button(
    Operator,
    "Replace wallet secret",
    roles=(MANAGER,),
    shown=lambda operator: _has_secrets(operator, 1),
    explain="Calls are signed with both secrets until you drop the old one, so play goes on meanwhile.",
)
def replace_wallet_secret(request: HttpRequest, operator: Operator, data: dict[str, Any]) -> HttpResponseBase:
    secret = configuration.replace_secret(operator=operator, actor=staff_of(request).actor, now=timezone.now(), **data)
    return _show_secret(request, operator, secret)


@button(
    Operator,
    "Drop old wallet secret",
    roles=(MANAGER,),
    shown=lambda operator: _has_secrets(operator, 2),
    explain="A wallet that still verifies with the old secret will refuse every call.",
    danger=True,
)
def drop_old_wallet_secret(request: HttpRequest, operator: Operator, data: dict[str, Any]) -> str:
    configuration.drop_old_secret(operator=operator, actor=staff_of(request).actor, now=timezone.now(), **data)
    return "Calls are now signed with the new secret alone."


def _show_secret(request: HttpRequest, operator: Operator, secret: str) -> HttpResponseBase:
    return show(request, "remote/secret.html", title="Wallet secret", secret=_copyable(secret), back=link(operator))


def _copyable(text: str) -> str:
    return format_html('<pre style="white-space: pre-wrap; overflow-wrap: anywhere; user-select: all">{}</pre>', text)
