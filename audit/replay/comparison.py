"""The stored rows are a cache of the events. This compares them with a reading, column by column."""

from collections.abc import Mapping, Sequence
from typing import Any

import orjson

from audit.database import Row, stored_id, stored_time, usual_id
from audit.replay import records
from audit.replay.records import Record
from audit.verifier.chain import Event
from audit.verifier.differences import MALFORMED, Check, Difference, malformed, same
from audit.verifier.reading import Bet, Reading
from games.engine.bets import share
from games.engine.snapshot import before_the_deal, take_snapshot

_ROUND_COLUMNS = (
    *("table_id", "number", "engine_version", "position", "bets_placed", "status", "opened_at", "ended_at"),
    *("rule version", "rules", "shoes"),
)


def compare_row(check: Check, place: str, columns: Sequence[str], found: Row, expected: Row) -> None:
    if found != expected:
        for name, stored, right in zip(columns, found, expected, strict=True):
            same(check, place, f"its {name.removesuffix('_id').replace('__', ' ')}", stored, right)


def compare_round(record: Record, reading: Reading, version: tuple[int, Any] | None) -> None:
    """`version` is the number and the rules of the rule version that the round's row points to."""
    row, opened, ending, place = record.round, reading.events[0], reading.ending, f"round {reading.ending.subject}"
    found = (
        *(row.table_id, row.number, row.engine_version, row.position, row.bets_placed, row.status, row.opened_at),
        *(row.ended_at, *(version or (None, None)), len(record.shoes)),
    )
    expected = (
        *(stored_id(opened.body["table"]), opened.body["number"], opened.body["engine_version"]),
        *(reading.shoes[0].position if reading.shoes else 0, len(reading.bets)),
        *("settled" if ending.kind == "round.settled" else "void", stored_time(opened.time), stored_time(ending.time)),
        *(opened.body["rule_version"], opened.body["rules"], len(reading.shoes)),
    )
    compare_row(Check.ROWS, place, _ROUND_COLUMNS, found, expected)
    seats = (bet.seat for bet in reading.bets.values() if bet.status != "taken_back")
    snapshot = take_snapshot(reading.played) if reading.played else before_the_deal(seats)
    if (stored := orjson.loads(row.snapshot)) != snapshot:
        parts = [key for key, part in snapshot.items() if not isinstance(stored, dict) or stored.get(key) != part]
        raise Difference(Check.ROWS, place, f"its snapshot is not what the replay gives, in {', '.join(parts)}")
    _compare_shoes(record, reading)


def _compare_shoes(record: Record, reading: Reading) -> None:
    for row, shoe in zip(record.shoes, reading.shoes, strict=True):
        place = f"shoe {usual_id(row.id)}"
        found: Row = (row.commitment, row.client_seed, row.decks, row.rule_version_id)
        expected: Row = (shoe.commitment, shoe.client_seed, reading.rules.decks, record.round.rule_version_id)
        compare_row(Check.ROWS, place, ("commitment", "client seed", "decks", "rule version"), found, expected)
        if tuple(row.left_out.split()) != shoe.left_out:
            raise Difference(Check.ROWS, place, "the cards that it leaves out are not those that were on the table")
        if retired := reading.retired.get(shoe.commitment):
            found, expected = (
                (row.dealt, row.end, row.retired_at),
                (retired.body["dealt"], retired.body["end"], stored_time(retired.time)),
            )
            compare_row(Check.ROWS, place, ("count of cards dealt", "end", "time of retirement"), found, expected)


def compare_bets(record: Record, reading: Reading, owners: Mapping[str, str]) -> None:
    place = f"round {reading.ending.subject}"
    same(Check.ROWS, place, "the number of its bets", len(record.bets), len(reading.bets))
    for row, bet in zip(record.bets, reading.bets.values(), strict=True):
        body, limits = bet.placed.body, bet.placed.body["limits"]
        expected: Row = (
            *(stored_id(bet.id), stored_id(owners[bet.id].removeprefix("player/"))),
            *(record.round.operator_id, record.round.table_id),
            *(bet.number, bet.seat, bet.amount, bet.currency, body["client_seed"], bet.status),
            *(sum(bet.stakes.values()), sum(bet.returns.values()), *_insurance(reading, bet)),
            *(record.round.opened_at, stored_time(bet.placed.time), bet.ended and stored_time(bet.ended.time)),
            *(limits["version"], limits["min_bet"], limits["max_bet"]),
        )
        compare_row(Check.ROWS, f"bet {bet.id}", records.BET_COLUMNS, row, expected)
    made = [event for event in reading.events if event.kind == "decision.made"]
    same(Check.ROWS, place, "the number of its decisions", len(record.decisions), len(made))
    for row, event in zip(record.decisions, made, strict=True):
        body = event.body
        expected = (stored_id(body["bet"]), body["turn"], body["action"], event.actor, *_times(event))
        compare_row(
            Check.ROWS, f"decision {body['turn']} of bet {body['bet']}", records.DECISION_COLUMNS, row, expected
        )


def _times(answer: Event) -> Row:
    return stored_time(answer.body["deadline"]), stored_time(answer.time)


def _insurance(reading: Reading, bet: Bet) -> tuple[int, int]:
    if bet.status == "settled" and reading.played and (stake := reading.played.bets[bet.id].insurance):
        return share(bet.amount, stake.percent), share(bet.amount, stake.returned_percent)
    return 0, 0


def compare_clicks(record: Record, personal: Sequence[Event]) -> None:
    refused = {event.body["click"]: event for event in personal if event.kind == "decision.refused"}
    if not refused and not record.clicks:
        return
    same(Check.ROWS, f"round {record.id}", "the number of its refused clicks", len(record.clicks), len(refused))
    for row, (key, event) in zip(sorted(record.clicks), sorted(refused.items()), strict=True):
        body = event.body
        expected = (stored_id(key), stored_id(body["bet"]), body["turn"], body["action"], body["code"], *_times(event))
        compare_row(Check.ROWS, f"refused click {key}", records.CLICK_COLUMNS, row, expected)


def compare_transfers(events: Mapping[int, Event], transfers: Sequence[Row], entries: Mapping[int, list[Row]]) -> None:
    """Each money event among `events` (by id) has one of these transfers, and each of them has one event."""
    unmatched = {row[1]: row for row in transfers}
    for event_id, event in events.items():
        if not event.kind.startswith("money."):
            continue
        if not (row := unmatched.pop(event_id, None)):
            raise Difference(Check.LEDGER, event, "its transfer is missing from the ledger")
        try:
            _compare_transfer(row, entries.get(event_id, []), event_id, event)
        except MALFORMED as error:
            raise malformed(Check.LEDGER, event, error) from error
    for row in unmatched.values():
        raise Difference(Check.LEDGER, f"transfer {usual_id(row[0])}", "it has no event")


def _compare_transfer(row: Row, entries: list[Row], event_id: int, event: Event) -> None:
    body, player = event.body, stored_id(event.stream.removeprefix("player/"))
    place = f"transfer {body['transfer']}"
    expected = (
        *(stored_id(body["transfer"]), event_id, player, event.kind.removeprefix("money."), body["currency"]),
        *(body["amount"], body["balance_after"], body.get("reference", ""), stored_id(event.subject)),
        *(stored_id(body.get("bet")), body.get("stake"), stored_time(event.time)),
    )
    compare_row(Check.LEDGER, place, records.TRANSFER_COLUMNS, row, expected)
    legs = {account: amount if is_own else "of another player or currency" for account, amount, is_own in entries}
    same(Check.LEDGER, place, "its list of entries", legs, body["entries"])
