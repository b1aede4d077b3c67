"""What an adjudicator looks for first: whatever in a round was not simply the player choosing in good time."""

from collections.abc import Iterator
from datetime import datetime
from typing import Literal, NamedTuple

from audit.disputes.narrative.rounds import Narrative, Outage, Turn
from audit.disputes.narrative.sentences import withheld
from audit.verifier.differences import Verdict
from audit.verifier.sentences import why_it_ended, why_rejected
from audit.verifier.story import Step
from audit.verifier.titles import TITLES
from games.event_kinds import DECISION_REFUSED
from games.models import Decision, Round
from games.translation import N_, Translator
from games.wording import action_label

IN_ORDER = N_("The player made every decision, each in time. No click was rejected.")
VERDICTS = {True: N_("Passed"), False: N_("Failed"), None: N_("Not made")}
_DECISIONS: dict[str, str] = {
    Decision.By.PLAYER: N_("The player chose “{action}” at {time}."),
    Decision.By.TIMEOUT: N_(
        "When the time was up, the server answered “{action}” ({time}), as the published rule requires."
    ),
    Decision.By.REAPER: N_(
        "The session closed with no answer, so the server answered “{action}” ({time}), as the published rule requires."
    ),
    Decision.By.STAFF: N_("Staff had the server answer “{action}” ({time})."),
}


class Finding(NamedTuple):
    tone: Literal["good", "warning", "bad"]
    text: str


def findings_of(t: Translator, narrative: Narrative) -> list[Finding]:
    """Returns facts alone, since a person makes the ruling."""
    found = [Finding("bad", failed_check(t, check)) for check in narrative.story.checks if check.passed is False]
    for turn in narrative.turns:
        if turn.is_notable:
            found.append(Finding("warning", " ".join(filter(None, _about(t, turn)))))
    for step in narrative.steps:
        if step.kind == DECISION_REFUSED and not narrative.turn_at(step):
            found.append(Finding("warning", _click(t, step, since=narrative.round.opened_at)))
    if narrative.round.status == Round.Status.VOID:
        found.append(Finding("warning", t("The round was voided before it ended, and every stake went back.")))
    plain = t(IN_ORDER) if narrative.turns else t("The round asked the player for no decision.")
    return found or [Finding("good", plain)]


def results_of(t: Translator, narrative: Narrative) -> Iterator[str]:
    """Says why each of the player's bets won or lost, and what it was paid."""
    for step in narrative.steps:
        if why := why_it_ended(t, step):
            money = t.money(step.amount, step.currency)
            yield t("{why} The bet on seat {seat} returns {money}.", why=why, seat=step.seat, money=money)


def check_title(t: Translator, check: Verdict) -> str:
    return t(TITLES[check.name])


def failed_check(t: Translator, check: Verdict) -> str:
    return t("A check failed, so this record cannot be relied on: “{check}”.", check=check_title(t, check))


def _about(t: Translator, turn: Turn) -> Iterator[str]:
    decision, total = turn.decision, turn.hand.total if turn.hand else "–"
    yield t("At {time} the player, holding {total}, was asked to decide.", time=t.clock(turn.asked_at), total=total)
    if decision.deadline:
        allowed = t.seconds(decision.deadline - turn.asked_at)
        yield t("The clock gave {seconds}, until {deadline}.", seconds=allowed, deadline=t.clock(decision.deadline))
    yield withheld(t, decision)
    yield t(_DECISIONS[decision.by], action=action_label(t, decision.action), time=t.clock(decision.time))
    yield from (_click(t, click, since=decision.time) for click in turn.clicks)
    if turn.is_auto_played and not turn.clicks:
        yield t("No click for this decision was recorded.")
    elif turn.is_auto_played and all(click.action == decision.action for click in turn.clicks):
        yield t("The server's answer was the same as the click, so the result is the same.")
    if turn.outages:
        yield from (_outage(t, outage, turn) for outage in turn.outages)
    elif turn.is_auto_played and not turn.wallet_failed:
        if turn.outages is None:
            yield t("The player's device kept no live connection, so the record cannot say whether it was online.")
        else:
            yield t("No loss of connection was recorded while the decision was open.")


def _click(t: Translator, click: Step, *, since: datetime) -> str:
    action, time = action_label(t, click.action), t.clock(click.time, since=since)
    arrival = t("A click on “{action}” reached the server at {time}.", action=action, time=time)
    return f"{arrival} {why_rejected(t, click)}"


def _outage(t: Translator, outage: Outage, turn: Turn) -> str:
    start, end = (t.clock(each, since=turn.asked_at) if each else "" for each in outage)
    if start and end:
        return t("The player's device was disconnected from {start} to {end}.", start=start, end=end)
    if start:
        return t("The player's device disconnected at {start}, and did not reconnect in that session.", start=start)
    return t("The player's device did not connect until {end}.", end=end)
