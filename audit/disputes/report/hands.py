"""One round on paper: the table, its clocks and every step."""

from collections.abc import Iterator

from reportlab.lib.units import mm
from reportlab.platypus import Flowable, KeepTogether

from audit.disputes.report.drawings import clock, hands_in_small, tables
from audit.disputes.telling.account import Account
from audit.disputes.telling.sentences import dealer_label, on_offer, told
from audit.disputes.telling.timeline import timeline_of
from audit.disputes.telling.voice import Voice
from audit.pdf.blocks import WIDTH, facts, grid, heading
from audit.pdf.text import CELL, LABEL, NOTE, words
from audit.verifier.story import Picture, Step
from games.tables.terms import rule_book

MAX_CLOCKS = 3
_COLUMNS = (58, 182, 98, 86, 58)  # they add up to the page's width, in points


def hand_blocks(say: Voice, account: Account) -> Iterator[Flowable]:
    round = account.round
    yield from heading(say("report.round", moment=say.moment(round.opened_at)), room=85 * mm)
    table = say("report.rules", table=round.table.name, version=rule_book(round.rule_version_id).number)
    yield facts([(say("report.table"), table), (say("report.round_id"), round.id)])
    notable = sorted((each for each in account.questions if each.is_notable), key=lambda each: not each.clicks)
    if account.steps and account.steps[-1].table.dealer:
        asked = [(say("report.when_asked"), each.answer.table) for each in [*notable, *account.questions][:1]]
        yield tables(say, [*asked, (say("report.at_end"), account.steps[-1].table)])
    for question in notable[:MAX_CLOCKS]:
        if timeline := timeline_of(say, question):
            yield clock(say, timeline)
    yield from heading(say("report.steps"), minor=True)
    yield _steps(say, account)
    if account.is_abridged:
        yield words(say("report.abridged"), NOTE)
    for shoe in account.story.shoes:
        seeds = {
            "commitment": shoe.commitment,
            "server_seed": shoe.server_seed or say("report.secret"),
            "client_seed": " · ".join(shoe.client_seed.split("\n"))[:200] or "–",
        }
        yield KeepTogether([facts((say(f"report.{key}"), words(value, LABEL)) for key, value in seeds.items())])


def _steps(say: Voice, account: Account) -> Flowable:
    """Cards and balances stand only in the rows where they change."""
    rows: list[list[object]] = []
    before, balance = Picture(), ""
    for step, text in told(say, account):
        if step.mine and step.offered:
            text = f"{text} {on_offer(say, step)}"
        own, dealer = _own(step.table), step.table.dealer
        total = step.table.dealer_total if dealer[2:] else dealer_label(say, step.table)  # "Bust" would not fit
        now = say.money(step.balance, step.currency) or balance
        rows.append(
            [
                say.clock(step.time, since=account.round.opened_at),
                words(text, CELL if step.mine or not step.bet else LABEL, strong=_is_incident(step)),
                hands_in_small(own, _room(2)) if own and own != _own(before) else "",
                hands_in_small([(dealer, total)], _room(3)) if dealer != before.dealer else "",
                now if now != balance else "",
            ]
        )
        before, balance = step.table, now
    headings = [say(key) for key in ("report.time", "report.what", "table.player", "table.dealer", "report.balance")]
    marked = [index for index, step in enumerate(account.steps) if _is_incident(step)]
    return grid(headings, rows, widths=_COLUMNS, right=[4], marked=marked)


def _own(picture: Picture) -> list[tuple[tuple[str, ...], int]]:
    return [(hand.cards, hand.total) for bet in picture.bets if bet.mine for hand in bet.hands]


def _is_incident(step: Step) -> bool:
    by_server = step.kind == "decision.made" and step.by != "player"
    return step.mine and (by_server or step.kind in ("decision.refused", "session.disconnected"))


def _room(column: int) -> float:
    return WIDTH * _COLUMNS[column] / sum(_COLUMNS) - 6
