"""What a dispute adds to the verifier's sentences: who got the cards that it draws, and which dispute paid a refund."""

from collections.abc import Iterator
from uuid import UUID

from audit.disputes.narrative.rounds import Narrative, Seat, seats_of
from audit.verifier.sentences import describe
from audit.verifier.story import Picture, Step
from games.event_kinds import CARDS_SHOWN
from games.translation import Translator
from games.wording import action_labels
from wallets.event_kinds import MONEY_ADJUSTMENT
from wallets.models import Adjustment


def described_steps(t: Translator, narrative: Narrative) -> Iterator[tuple[Step, str]]:
    before = Picture()
    for step in narrative.steps:
        yield step, _cards(t, before, step.table) if step.kind == CARDS_SHOWN else _sentence(t, step)
        before = step.table


def correction_label(t: Translator, made: Adjustment) -> str:
    """Returns a label such as "Refund, dispute 3"."""
    kind = t("Void") if made.kind == Adjustment.Kind.VOID else t("Refund")
    dispute = next(iter(made.disputes.all()), None)
    return t("{kind}, dispute {number}", kind=kind, number=dispute.number) if dispute else kind


def withheld(t: Translator, step: Step) -> str:
    actions = action_labels(t, step.withheld)
    return actions and t("Not offered, because of the balance or a limit: {actions}.", actions=actions)


def _sentence(t: Translator, step: Step) -> str:
    corrected_bet = step.bet if step.kind == MONEY_ADJUSTMENT else None
    if corrected_bet and (made := Adjustment.objects.filter(bet_id=UUID(corrected_bet)).first()):
        money = t.money(step.amount, step.currency)
        return t("{correction}: the player receives {money}.", correction=correction_label(t, made), money=money)
    return describe(t, step)


def _cards(t: Translator, before: Picture, after: Picture) -> str:
    if not before.dealer:
        return t("The cards are dealt.")
    held = {seat.number: _count(seat) for seat in seats_of(before)}
    parts = [
        t("The player receives a card.") if seat.shown.mine else t("Seat {seat} receives a card.", seat=seat.number)
        for seat in seats_of(after)
        if _count(seat) > held.get(seat.number, 0)
    ]
    if len(after.dealer) > 2:
        parts.append(t("The dealer turns the second card up, and draws."))
    elif None not in after.dealer:
        parts.append(t("The dealer turns the second card up."))
    return " ".join(parts) or t("Other players receive a card.")


def _count(seat: Seat) -> int:
    return sum(len(hand.cards) for hand in seat.shown.hands)
