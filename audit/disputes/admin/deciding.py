"""The three ways to decide a dispute: with no payment, with a refund, or with a void."""

from collections.abc import Iterable
from typing import Any, ClassVar
from uuid import UUID

from django import forms
from django.http import HttpRequest

from audit.disputes import rulings
from audit.disputes.admin.working import is_undecided, long_text
from audit.disputes.erasure import RETENTION
from audit.disputes.models import Dispute, Note
from core.money import format_money
from games.models import Bet
from operators.admin.access import COMPLIANCE, MANAGER, by_staff
from operators.admin.buttons import button
from operators.admin.display import callout, grid, stacked, when
from operators.admin.forms import OfficeForm
from operators.admin.paths import without_operator
from wallets.admin.money import MoneyField, money
from wallets.models import Adjustment
from wallets.protection.erasure import pending_erasure

DECIDERS = (MANAGER, COMPLIANCE)


def outcome_field(outcomes: Iterable[Dispute.Outcome]) -> forms.Field:
    choices = [(each.value, each.label) for each in outcomes]
    return forms.TypedChoiceField(choices=choices, coerce=Dispute.Outcome, widget=forms.RadioSelect)


class RulingForm(OfficeForm):
    outcome = outcome_field(each for each in Dispute.Outcome if each != Dispute.Outcome.DUPLICATE)
    explanation = long_text("", label="Explanation for the player")

    def prepare(self) -> None:
        language = self.row.get_language_display()
        self.fields["explanation"].help_text = f"The PDF quotes it as you write it. The player reads {language}."

    def introduction(self) -> str:
        erased = f"this dispute's text is erased {RETENTION.days} days after the decision"
        if pending_erasure(self.row.player):
            return callout(f"The player's erasure is pending, so {erased}. Send the PDF before then.", "warning")
        return callout(f"If the player's erasure is requested, {erased} at the earliest.", "plain")


class DecisionForm(RulingForm):
    submit_label = "Decide"

    def prepare(self) -> None:
        super().prepare()
        if originals := rulings.possible_originals(self.row):
            self.fields["outcome"] = outcome_field(Dispute.Outcome)
            self.fields["duplicate_of"] = forms.ModelChoiceField(
                originals, required=False, empty_label="Not a duplicate"
            )
            self.order_fields(["outcome", "duplicate_of"])


class VoidForm(RulingForm):
    kind: ClassVar = Adjustment.Kind.VOID
    submit_label = "Review"

    def prepare(self) -> None:
        super().prepare()
        self.open_bets = list(rulings.correctable(self.row))
        lost = [bet for bet in self.open_bets if rulings.loss_of(bet)]
        self.fields["bets"] = forms.TypedMultipleChoiceField(
            choices=[(str(bet.id), _label(bet)) for bet in self.open_bets],
            initial=[str(bet.id) for bet in lost or self.open_bets],
            coerce=UUID,
            widget=forms.CheckboxSelectMultiple,
        )
        self.order_fields(["outcome", "bets", "amount"])
        if "ruling" in self.data:
            self._refill()

    def _refill(self) -> None:
        """Completes a request that is submitted again, and leaves out the bets that have been corrected since."""
        data = self.request.POST.copy()
        explanations = {str(note.id): note.text for note in self.row.notes.filter(kind=Note.Kind.RULING)}
        data["explanation"] = explanations.get(self.data["ruling"], "")
        data.setlist("bets", [str(bet.id) for bet in self.open_bets if str(bet.id) in data.getlist("bets")])
        self.data = data

    def preview(self) -> str:
        data = self.cleaned_data
        plan = rulings.plan_remedy(dispute=self.row, kind=self.kind, bet_ids=data["bets"], amount=data.get("amount"))
        rows = [(_label(bet), money(amount, bet.currency)) for bet, amount in plan]
        totals = rulings.totals_of((bet.currency, amount) for bet, amount in plan)
        total = " and ".join(format_money(amount, currency) for currency, amount in totals.items())
        once = "None of these bets can be refunded or voided again."
        return stacked(grid(("Bet", "Given back"), rows), callout(f"{self.row.player} receives {total}. {once}"))


class RefundForm(VoidForm):
    kind: ClassVar = Adjustment.Kind.REFUND
    amount = MoneyField(label="Amount in all", required=False, help_text="Leave it empty to refund what they lost.")

    def prepare(self) -> None:
        super().prepare()
        ticked = self.fields["bets"].widget.value_from_datadict(self.data, self.files, "bets") or ()
        bet = max(self.open_bets, key=lambda each: str(each.id) in ticked)
        self.fields["amount"].currency = bet.currency  # type: ignore[attr-defined]


def _label(bet: Bet) -> str:
    staked, returned = (format_money(amount or 0, bet.currency) for amount in (bet.staked, bet.returned))
    return f"Bet {staked}, paid {returned}: {when(bet.placed_at)}, {bet.table}, seat {bet.seat}"


def _has_remedy(dispute: Dispute) -> bool:
    return is_undecided(dispute) and rulings.correctable(dispute).exists()


@button(Dispute, "Decide with no payment", roles=DECIDERS, form=DecisionForm, shown=is_undecided, danger=True)
def decide(request: HttpRequest, dispute: Dispute, data: dict[str, Any]) -> str:
    """No money moves, whatever the outcome. The dispute can be reopened."""
    rulings.decide(dispute=dispute, **data, **by_staff(request))
    return "The dispute is decided. Download the PDF, and send it to the player."


@button(Dispute, "Decide and refund", roles=DECIDERS, form=RefundForm, shown=_has_remedy, danger=True)
def refund(request: HttpRequest, dispute: Dispute, data: dict[str, Any]) -> str:
    """The bets stand, and the player is paid: to put a fault right, or as goodwill. A second person must approve it."""
    return _propose(request, dispute, RefundForm.kind, data)


@button(Dispute, "Decide and void", roles=DECIDERS, form=VoidForm, shown=_has_remedy, danger=True)
def void(request: HttpRequest, dispute: Dispute, data: dict[str, Any]) -> str:
    """The bets should not stand: the player gets back what they lost, and keeps what they won.

    A second person must approve it.
    """
    return _propose(request, dispute, VoidForm.kind, data)


def _propose(request: HttpRequest, dispute: Dispute, kind: Adjustment.Kind, data: dict[str, Any]) -> str:
    remedy = {"bet_ids": data["bets"], "amount": data.get("amount"), "explanation": data["explanation"]}
    approval = rulings.propose_remedy(
        dispute=dispute, outcome=data["outcome"], kind=kind, **remedy, **by_staff(request)
    )
    # The stored form holds the id of the explanation and not its text, which an erasure must be able to remove.
    fields = {name: request.POST.getlist(name) for name in ("outcome", "bets", "amount")}
    fields["ruling"] = [approval.payload["ruling"]]
    approval.form = {"path": without_operator(request.path), "fields": fields}
    approval.save(update_fields=["form"])
    return "Sent for approval. No money moves until a second person approves it."
