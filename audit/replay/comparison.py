"""The stored rows are a cache of the events. This compares them with a reading, column by column."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.json import decode

from audit.database import Row, stored_id, usual_id
from audit.replay import records
from audit.replay.records import Record
from audit.verifier.chain import Event
from audit.verifier.differences import MALFORMED, Check, Difference, malformed, unequal
from audit.verifier.reading import Bet, Reading
from games.engine.bets import share
from games.engine.snapshot import before_the_deal, take_snapshot

_ROUND_COLUMNS = (
    *("table_id", "number", "engine_version", "position", "bets_placed", "status", "opened_at", "ended_at"),
    *("rule version", "rules", "number of shoes", "number of bets", "number of decisions"),
)
_SHOE_COLUMNS = ("commitment", "client seed", "shuffle version", "decks", "rule version")
_RETIRED_COLUMNS = ("count of cards dealt", "end", "time of retirement")


def row_difference(
    check: Check, place: object, columns: Sequence[str], found: Sequence[object], expected: Sequence[object]
) -> Difference:
    """Names the first column in which two unequal rows differ."""
    name, stored, right = next(each for each in zip(columns, found, expected, strict=True) if each[1] != each[2])
    return unequal(check, place, f"its {name.removesuffix('_id').replace('__', ' ')}", stored, right)


def compare_round(record: Record, reading: Reading, version: tuple[int | None, Any]) -> None:
    """`version` is the number and the rules of the rule version that the round's row points to."""
    row, opened, ending = record.round, reading.events[0], reading.ending
    body, shoes = opened.body, reading.shoes
    found = (
        row.table_id,
        row.number,
        row.engine_version,
        row.position,
        row.bets_placed,
        row.status,
        row.opened_at,
        row.ended_at,
        version[0],
        version[1],
        len(record.shoes),
        len(record.bets),
        len(record.decisions),
    )
    expected = (
        stored_id(body["table"]),
        body["number"],
        body["engine_version"],
        shoes[0].position if shoes else 0,
        len(reading.bets),
        "settled" if ending.kind == "round.settled" else "void",
        opened.time,
        ending.time,
        body["rule_version"],
        body["rules"],
        len(shoes),
        len(reading.bets),
        len(reading.decisions),
    )
    if found != expected:
        raise row_difference(Check.ROWS, f"round {record.id}", _ROUND_COLUMNS, found, expected)
    _compare_snapshot(record, reading)
    _compare_shoes(record, reading)


def _compare_snapshot(record: Record, reading: Reading) -> None:
    if reading.played:
        snapshot = take_snapshot(reading.played)
    else:
        snapshot = before_the_deal(bet.seat for bet in reading.bets.values() if bet.status != "taken_back")
    if (stored := decode(record.round.snapshot)) != snapshot:
        parts = [key for key, part in snapshot.items() if not isinstance(stored, dict) or stored.get(key) != part]
        detail = f"its snapshot is not what the replay gives, in {', '.join(parts)}"
        raise Difference(Check.ROWS, f"round {record.id}", detail)


def _compare_shoes(record: Record, reading: Reading) -> None:
    for index, shoe in enumerate(reading.shoes):
        row = record.shoes[index]
        found: Row = (row.commitment, row.client_seed, row.shuffle_version, row.decks, row.rule_version_id)
        expected: Row = (
            shoe.commitment,
            shoe.client_seed,
            shoe.shuffle_version,
            reading.rules.decks,
            record.round.rule_version_id,
        )
        if found != expected:
            raise row_difference(Check.ROWS, f"shoe {usual_id(row.id)}", _SHOE_COLUMNS, found, expected)
        if row.left_out != " ".join(shoe.left_out):
            detail = "the cards that it leaves out are not those that were on the table"
            raise Difference(Check.ROWS, f"shoe {usual_id(row.id)}", detail)
        if retired := reading.retired.get(shoe.commitment):
            found = (row.dealt, row.end, row.retired_at)
            if found != (expected := (retired.body["dealt"], retired.body["end"], retired.time)):
                raise row_difference(Check.ROWS, f"shoe {usual_id(row.id)}", _RETIRED_COLUMNS, found, expected)


def compare_bets(record: Record, reading: Reading, owners: Mapping[str, str]) -> None:
    """Compares the rows of bets and decisions. Call `compare_round` first, which finds any missing or added."""
    round = record.round
    for bet in reading.bets.values():
        body, limits = bet.placed.body, bet.placed.body["limits"]
        insurance_staked, insurance_returned = _insurance(reading, bet)
        expected: Row = (
            stored_id(bet.id),
            stored_id(owners[bet.id].removeprefix("player/")),
            round.operator_id,
            round.table_id,
            bet.number,
            bet.seat,
            bet.amount,
            bet.currency,
            body["client_seed"],
            bet.status,
            bet.staked,
            bet.returned,
            insurance_staked,
            insurance_returned,
            round.opened_at,
            bet.placed.time,
            bet.ended and bet.ended.time,
            limits["version"],
            limits["min_bet"],
            limits["max_bet"],
            round.id,
        )
        if (row := record.bets[bet.number - 1]) != expected:
            raise row_difference(Check.ROWS, f"bet {bet.id}", records.BET_COLUMNS, row, expected)
    for index, event in enumerate(reading.decisions):
        body = event.body
        bet_id, turn = body["bet"], body["turn"]
        expected = (stored_id(bet_id), turn, body["action"], event.actor, body["deadline"], event.time, round.id)
        if (row := record.decisions[index]) != expected:
            place = f"decision {turn} of bet {bet_id}"
            raise row_difference(Check.ROWS, place, records.DECISION_COLUMNS, row, expected)


def _insurance(reading: Reading, bet: Bet) -> tuple[int, int]:
    if bet.status == "settled" and reading.played and (stake := reading.played.bets[bet.id].insurance):
        return share(bet.amount, stake.percent), share(bet.amount, stake.returned_percent)
    return 0, 0


def compare_clicks(record: Record, personal: Sequence[Event]) -> None:
    refused = {event.body["click"]: event for event in personal if event.kind == "decision.refused"}
    if len(record.clicks) != len(refused):
        name = "the number of its refused clicks"
        raise unequal(Check.ROWS, f"round {record.id}", name, len(record.clicks), len(refused))
    if not refused:
        return
    for row, (key, event) in zip(sorted(record.clicks), sorted(refused.items()), strict=True):
        body = event.body
        click = (stored_id(key), stored_id(body["bet"]), body["turn"], body["action"], body["code"])
        if row != (expected := (*click, body["deadline"], event.time, record.round.id)):
            raise row_difference(Check.ROWS, f"refused click {key}", records.CLICK_COLUMNS, row, expected)


def compare_transfers(events: Mapping[int, Event], transfers: Sequence[Row]) -> None:
    """Each money event among `events` (by id) has one of these transfers, and each of them has one event."""
    unmatched = {row[2]: row for row in transfers}
    for event_id, event in events.items():
        if not event.kind.startswith("money."):
            continue
        if not (row := unmatched.pop(event_id, None)):
            raise Difference(Check.LEDGER, event, "its transfer is missing from the ledger")
        try:
            _compare_transfer(row, event_id, event)
        except MALFORMED as error:
            raise malformed(Check.LEDGER, event, error) from error
    for row in unmatched.values():
        raise Difference(Check.LEDGER, f"transfer {usual_id(row[1])}", "it has no event")


def _compare_transfer(row: Row, event_id: int, event: Event) -> None:
    body, entries, columns = event.body, decode(row[0] or "{}"), row[1:]
    expected = (
        stored_id(body["transfer"]),
        event_id,
        stored_id(event.stream.removeprefix("player/")),
        event.kind.removeprefix("money."),
        body["currency"],
        body["amount"],
        body["balance_after"],
        body.get("reference", ""),
        stored_id(body.get("bet")),
        body.get("stake"),
        event.time,
        stored_id(event.subject),
    )
    if columns != expected:
        names = records.TRANSFER_COLUMNS[1:]
        raise row_difference(Check.LEDGER, f"transfer {body['transfer']}", names, columns, expected)
    if entries != body["entries"]:
        raise unequal(Check.LEDGER, f"transfer {body['transfer']}", "its list of entries", entries, body["entries"])
