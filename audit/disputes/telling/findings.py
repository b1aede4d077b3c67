"""What an adjudicator looks for first: whatever in a round was not simply the player choosing in good time."""

from collections.abc import Iterator
from datetime import datetime
from typing import Literal, NamedTuple

from audit.disputes.telling.account import Account, Outage, Question
from audit.disputes.telling.sentences import check_title, why_refused, withheld
from audit.disputes.telling.voice import Voice
from audit.verifier.story import Step
from games.models import Round


class Finding(NamedTuple):
    tone: Literal["good", "warning", "bad"]
    text: str


def findings_of(say: Voice, account: Account) -> list[Finding]:
    """Facts alone: the ruling is a person's."""
    failed = [check for check in account.story.checks if check.passed is False]
    found = [Finding("bad", say("finding.failed", check=check_title(say, check))) for check in failed]
    for question in account.questions:
        if question.is_notable:
            found.append(Finding("warning", " ".join(filter(None, _about(say, account, question)))))
    for step in account.steps:
        if step.kind == "decision.refused" and not account.question_at(step):
            found.append(Finding("warning", _click(say, account, step, since=account.round.opened_at)))
    if account.round.status == Round.Status.VOID:
        found.append(Finding("warning", say("finding.void")))
    return found or [Finding("good", say("finding.in_order" if account.questions else "finding.no_decision"))]


def results_of(say: Voice, account: Account) -> list[str]:
    """Says why each of the player's bets won or lost, and what it was paid."""
    return [
        say("finding.result", seat=step.seat, why=say.reasons(reasons), money=say.money(step.amount, step.currency))
        for step in account.steps
        if step.mine and (reasons := account.reasons_at(step))
    ]


def _about(say: Voice, account: Account, question: Question) -> Iterator[str]:
    answer, hand = question.answer, question.hand
    yield say("finding.asked", time=say.clock(question.asked_at), total=hand.total if hand else "–")
    if answer.deadline:
        allowed = say.seconds(answer.deadline - question.asked_at)
        yield say("finding.clock", seconds=allowed, deadline=say.clock(answer.deadline))
    yield withheld(say, answer)
    if question.by_server:
        yield say(f"finding.{answer.by}", action=say.action(answer.action), time=say.clock(answer.time))
    else:
        yield say("finding.player", action=say.action(answer.action), time=say.clock(answer.time))
    yield from (_click(say, account, click, since=answer.time) for click in question.clicks)
    if question.by_server:
        if not question.clicks:
            yield say("finding.no_click")
        elif all(click.action == answer.action for click in question.clicks):
            yield say("finding.same_answer")
    if question.outages:
        yield from (_outage(say, outage, question) for outage in question.outages)
    elif question.by_server and not question.wallet_failed:
        yield say("finding.connection_unknown" if question.outages is None else "finding.connected")


def _click(say: Voice, account: Account, click: Step, *, since: datetime) -> str:
    recorded = say("finding.click", action=say.action(click.action), time=say.clock(click.time, since=since))
    return f"{recorded} {why_refused(say, account, click)}"


def _outage(say: Voice, outage: Outage, question: Question) -> str:
    start, end = (say.clock(each, since=question.asked_at) if each else "" for each in outage)
    key = "finding.outage" if start and end else "finding.outage_from" if start else "finding.outage_until"
    return say(key, start=start, end=end)
