"""What each step was, in words. The cards themselves are drawn, not spelt."""

from collections.abc import Iterator
from uuid import UUID

from audit.disputes.telling.account import Account, seats_of
from audit.disputes.telling.voice import Voice
from audit.verifier.differences import Verdict
from audit.verifier.story import HandPicture, Picture, Step
from games.engine.settlement import has_blackjack
from games.results import WALLET_FAILURES
from wallets.models import Adjustment


def told(say: Voice, account: Account) -> Iterator[tuple[Step, str]]:
    before = Picture()
    for step in account.steps:
        yield step, _cards(say, before, step.table) if step.kind == "cards.shown" else _sentence(say, account, step)
        before = step.table


def hand_label(say: Voice, hand: HandPicture) -> str:
    return f"{hand.total} · {say(f'outcome.{hand.outcome}')}" if hand.outcome else str(hand.total)


def dealer_label(say: Voice, table: Picture) -> str:
    """The dealer's total, which is known once the round is settled. A blackjack or a bust is named."""
    if not (total := table.dealer_total):
        return ""
    if has_blackjack([card for card in table.dealer if card]):
        return say("outcome.blackjack")
    return f"{total} · {say('outcome.bust')}" if total > 21 else str(total)


def correction_label(say: Voice, made: Adjustment) -> str:
    """Such as "Refund, dispute 3"."""
    kind, dispute = say(f"report.{made.kind}"), next(iter(made.disputes.all()), None)
    return say("report.in_dispute", kind=kind, number=dispute.number) if dispute else kind


def on_offer(say: Voice, step: Step) -> str:
    offered = " / ".join(say.action(action) for action in step.offered if action not in step.withheld)
    return f"{say('step.offered', actions=offered)} {withheld(say, step)}".strip()


def withheld(say: Voice, step: Step) -> str:
    return say("step.withheld", actions=" / ".join(map(say.action, step.withheld))) if step.withheld else ""


def why_refused(say: Voice, account: Account, click: Step) -> str:
    """When the click came, against its deadline, and why it was rejected."""
    question = account.question_at(click)
    deadline = question.answer.deadline if question else click.deadline
    timing = ""
    if deadline and click.time < deadline:
        timing = say("step.before_deadline", seconds=say.seconds(deadline - click.time))
    elif deadline and click.code in WALLET_FAILURES:  # release 1.0.0 timed a click after its wallet call
        timing = say("refusal.timed_after_wallet")
    elif deadline:
        timing = say("step.after_deadline", seconds=say.seconds(click.time - deadline))
    why = say(key) if say.knows(key := f"refusal.{click.code}") else say("refusal.other", code=click.code)
    fault = say("refusal.wallet_failed") if click.code in WALLET_FAILURES else ""
    return f"{timing} {why} {fault}".strip()


def check_title(say: Voice, check: Verdict) -> str:
    return say(key) if say.knows(key := f"check.{check.name}") else check.title


def _sentence(say: Voice, account: Account, step: Step) -> str:
    who = say("step.player") if step.mine else say("step.other", seat=step.seat)
    values = {"who": who, "money": say.money(step.amount, step.currency), "seat": step.seat}
    match step.kind:
        case "decision.made" if step.by == "player":
            key = "step.chooses_for" if step.amount else "step.chooses"
            return say(key, action=say.action(step.action), **values)
        case "decision.made":
            key = "step.server_answers" if step.mine else "step.server_answers_other"
            return f"{say(f'because.{step.by}')} {say(key, action=say.action(step.action), **values)}"
        case "decision.refused":
            return f"{say('step.click', action=say.action(step.action))} {why_refused(say, account, step)}"
        case "round.settled":
            return say("step.round_settled", total=dealer_label(say, step.table))
        case "bet.ended":
            paid = say("step.bet_ended" if step.amount else "step.bet_lost", **values)
            return f"{say.reasons(account.reasons_at(step))} {paid}".strip() if step.mine else paid
        case "money.adjustment" if step.bet and (made := Adjustment.objects.filter(bet_id=UUID(step.bet)).first()):
            return say("step.correction", correction=correction_label(say, made), **values)
    return say(key, **values) if say.knows(key := f"step.{step.kind.replace('.', '_')}") else step.text


def _cards(say: Voice, before: Picture, after: Picture) -> str:
    if not before.dealer:
        return say("step.dealt")
    held = {seat.number: _count(seat.shown.hands) for seat in seats_of(before)}
    parts = [
        say("step.card_to_player" if seat.shown.mine else "step.card_to_seat", seat=seat.number)
        for seat in seats_of(after)
        if _count(seat.shown.hands) > held.get(seat.number, 0)
    ]
    if None not in after.dealer:
        parts.append(say("step.dealer_draws" if len(after.dealer) > 2 else "step.dealer_shows"))
    return " ".join(parts) or say("step.card_to_others")


def _count(hands: tuple[HandPicture, ...]) -> int:
    return sum(len(hand.cards) for hand in hands)
