"""What each step was, in words. The cards themselves are drawn, not spelt."""

from collections.abc import Iterator

from audit.disputes.telling.account import Account, seats_of
from audit.disputes.telling.voice import Voice
from audit.verifier.differences import Verdict
from audit.verifier.story import HandPicture, Picture, Step


def told(say: Voice, account: Account) -> Iterator[tuple[Step, str]]:
    before = Picture()
    for step in account.steps:
        yield step, _cards(say, before, step.table) if step.kind == "cards.shown" else _sentence(say, step)
        before = step.table


def hand_label(say: Voice, hand: HandPicture) -> str:
    return f"{hand.total} · {say(f'outcome.{hand.outcome}')}" if hand.outcome else str(hand.total)


def on_offer(say: Voice, step: Step) -> str:
    offered = " / ".join(say.action(action) for action in step.offered if action not in step.withheld)
    return f"{say('step.offered', actions=offered)} {withheld(say, step)}".strip()


def withheld(say: Voice, step: Step) -> str:
    return say("step.withheld", actions=" / ".join(map(say.action, step.withheld))) if step.withheld else ""


def why_refused(say: Voice, click: Step) -> str:
    return say(key) if say.knows(key := f"refusal.{click.code}") else say("refusal.other", code=click.code)


def against_deadline(say: Voice, click: Step) -> str:
    if not click.deadline:
        return ""
    side = "after" if click.time >= click.deadline else "before"
    return say(f"step.{side}_deadline", seconds=say.seconds(click.time - click.deadline))


def check_title(say: Voice, check: Verdict) -> str:
    return say(key) if say.knows(key := f"check.{check.name}") else check.title


def _sentence(say: Voice, step: Step) -> str:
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
            arrives = say("step.click", action=say.action(step.action))
            return " ".join(filter(None, (arrives, against_deadline(say, step), why_refused(say, step))))
        case "round.settled":
            return say("step.round_settled", total=step.table.dealer_total)
        case "bet.ended" if not step.amount:
            return say("step.bet_lost", **values)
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
