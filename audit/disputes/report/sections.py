"""The report, in the order in which its reader asks: what was decided, why, what happened, and how to be sure."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from reportlab.platypus import Flowable

from audit.disputes.models import Dispute, Note
from audit.disputes.report.evidence import Exhibit, checks_of
from audit.disputes.report.hands import hand_blocks
from audit.disputes.rulings import totals_of
from audit.disputes.telling.findings import findings_of, results_of
from audit.disputes.telling.sentences import check_title, correction_label
from audit.disputes.telling.streak import streaks_of
from audit.disputes.telling.voice import Voice
from audit.log.keys import public_keys
from audit.pdf.blocks import callout, facts, grid, heading
from audit.pdf.text import ACCENT, BAD, CELL, GOOD, NOTE, SUBTLE, TITLE, WARNING, words
from games.results import stored_reasons

MAX_ROUNDS_TOLD = 10
_VERDICTS = {True: ("passed", GOOD), False: ("failed", BAD), None: ("unmade", WARNING)}


def sections(say: Voice, dispute: Dispute, exhibits: Sequence[Exhibit], now: datetime) -> Iterator[Flowable]:
    told = _worth_telling(say, exhibits)
    yield from _head(say, dispute, now)
    yield from _doubts(say, exhibits)
    yield from heading(say("report.complaint"))
    yield words(_text_of(say, dispute.complaint))
    yield from _findings(say, exhibits, told)
    if exhibits[1:]:
        yield from _streak(say, dispute)
        yield from _rounds(say, dispute, exhibits, told)
    yield from _corrections(say, dispute)
    for exhibit in told:
        yield from hand_blocks(say, exhibit.account)
    if exhibits:
        yield from _checks(say, exhibits)


def _is_plain(say: Voice, exhibit: Exhibit) -> bool:
    return all(finding.tone == "good" for finding in findings_of(say, exhibit.account))


def _worth_telling(say: Voice, exhibits: Sequence[Exhibit]) -> list[Exhibit]:
    """All of a few rounds. Of many, those with something to explain."""
    if len(exhibits) <= 3:
        return list(exhibits)
    return [each for each in exhibits if not _is_plain(say, each)][:MAX_ROUNDS_TOLD]


def _text_of(say: Voice, note: Note) -> str:
    return note.text or say("report.erased")


def _head(say: Voice, dispute: Dispute, now: datetime) -> Iterator[Flowable]:
    player = dispute.player
    yield words(dispute.operator.name, strong=True, colour=SUBTLE)
    yield words(say("report.title", number=dispute.number), TITLE)
    about = {
        "player": f"{player.name} ({player})" if player.name else str(player),
        "reference": dispute.reference,
        "received": say.day(dispute.received_on),
        "issued": say.moment(now),
        "zone": dispute.operator.time_zone,
    }
    yield facts((say(f"report.{key}"), value) for key, value in about.items() if value)
    yield callout(*_decision(say, dispute), colour=WARNING if dispute.is_open else ACCENT)


def _decision(say: Voice, dispute: Dispute) -> Iterator[Flowable]:
    """The outcome, its explanation, and then the money, which may date from before a reopening."""
    original = dispute.duplicate_of and dispute.duplicate_of.number
    yield words(say(f"decision.{dispute.outcome or 'open'}", number=original), strong=True)
    if dispute.ruling:
        yield words(_text_of(say, dispute.ruling))
    if dispute.status == Dispute.Status.VOIDED:
        yield words(say("decision.voided"))
    totals = totals_of(dispute.adjustments.values_list("currency", "amount"))
    if money := ", ".join(say.money(amount, currency) for currency, amount in totals.items() if amount):
        yield words(say("decision.paid", money=money), strong=True)
    elif dispute.ruling:
        yield words(say("decision.nothing_paid"))
    if dispute.decided_at:
        yield words(say("decision.day", day=say.day(dispute.decided_at)), NOTE)


def _doubts(say: Voice, exhibits: Sequence[Exhibit]) -> Iterator[Flowable]:
    """On the first page, where nobody can miss them."""
    for check in checks_of(exhibits):
        if check.passed is False:
            yield callout(words(say("finding.failed", check=check_title(say, check)), strong=True), colour=BAD)
    if any(each.verified.outcome == "incomplete" for each in exhibits):
        yield callout(words(say("report.incomplete")), colour=WARNING)


def _findings(say: Voice, exhibits: Sequence[Exhibit], told: Sequence[Exhibit]) -> Iterator[Flowable]:
    yield from heading(say("report.shows"))
    if not told:
        yield words(say("finding.in_order" if exhibits else "report.no_rounds"))
    for exhibit in told:
        if exhibits[1:]:
            yield from heading(say("report.round", moment=say.moment(exhibit.account.round.opened_at)), minor=True)
        yield from map(words, results_of(say, exhibit.account))
        yield from (words(finding.text) for finding in findings_of(say, exhibit.account))
    if untold := sum(not _is_plain(say, each) for each in exhibits if each not in told):
        yield words(say("report.untold", count=untold))
    if any(question.by_server for each in exhibits for question in each.account.questions):
        yield from heading(say("report.rule_title"), minor=True)
        yield words(say("report.rule"))


def _streak(say: Voice, dispute: Dispute) -> Iterator[Flowable]:
    for streak in streaks_of(say, dispute):
        yield from heading(say("streak.title"))
        yield _figures(streak.totals)
        yield from heading(streak.split_title, minor=True)
        yield _figures(streak.split)
        yield words(streak.remark, NOTE)


def _figures(pairs: Sequence[tuple[str, str]]) -> Flowable:
    return grid([label for label, _ in pairs], [[words(value, strong=True) for _, value in pairs]])


def _rounds(say: Voice, dispute: Dispute, exhibits: Sequence[Exhibit], told: Sequence[Exhibit]) -> Iterator[Flowable]:
    bets, ids = list(dispute.bets.select_related("table", "round")), {each.account.round.id for each in told}
    reasons = stored_reasons(bets)
    rows = [
        (
            say.moment(bet.round_opened_at),
            bet.table.name,
            say.reasons(reasons[bet.id]),
            *(say.money(amount or 0, bet.currency) for amount in (bet.staked, bet.returned)),
            say.money((bet.returned or 0) - (bet.staked or 0), bet.currency),
        )
        for bet in bets
    ]
    keys = ("report.time", "report.table", "report.why", "report.staked", "report.returned", "streak.result")
    marked = [index for index, bet in enumerate(bets) if bet.round_id in ids and len(told) < len(exhibits)]
    yield from heading(say("report.rounds"))
    yield grid([say(key) for key in keys], rows, widths=(3.6, 2.8, 6, 2.2, 2.2, 2.2), right=(3, 4, 5), marked=marked)
    if marked:
        yield words(say("report.more_rounds"), NOTE)


def _corrections(say: Voice, dispute: Dispute) -> Iterator[Flowable]:
    """Whether this dispute made them or not, since the player's reader will want to know of any."""
    made = dispute.player.adjustments.filter(bet_id__in=dispute.bets.values("pk")).order_by("created_at", "pk")
    rows = [
        (say.moment(each.created_at), correction_label(say, each), each.id, say.money(each.amount, each.currency))
        for each in made.prefetch_related("disputes")
    ]
    if rows:
        yield from heading(say("report.corrections"))
        headings = [say("report.time"), "", say("report.id"), say("report.amount")]
        yield grid(headings, rows, widths=(4.8, 4, 6.2, 2), right=[3])


def _checks(say: Voice, exhibits: Sequence[Exhibit]) -> Iterator[Flowable]:
    yield from heading(say("report.checks"))
    yield words(say("report.checks_lead"))
    rows = []
    for check in checks_of(exhibits):
        verdict, colour = _VERDICTS[check.passed]
        title = f"{check_title(say, check)}\n{check.detail}".strip()
        rows.append((words(say(f"verdict.{verdict}"), CELL, strong=True, colour=colour), title))
    yield facts(rows, label_width=66)
    yield from heading(say("report.verify"))
    yield words(say("report.verify_lead"))
    yield callout(words(f"cutcard-verify {exhibits[0].file_name} --key KEY", CELL))
    yield words(say("report.verify_key"))
    yield callout(*(words(key, CELL) for key in public_keys()[:1]))
    yield words(say("report.verify_scope"), NOTE)
