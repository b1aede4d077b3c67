"""Replays one round."""

from typing import Any
from uuid import UUID

from msgspec import Struct, json

from audit.database import rows, usual_id
from audit.replay import comparison, records
from audit.replay.earlier import earlier_rows
from audit.replay.records import Record
from audit.verifier.chain import Event
from audit.verifier.differences import MALFORMED, PLAY, Check, Difference, malformed
from audit.verifier.money import check_money
from audit.verifier.reading import Reading
from audit.verifier.shoes import Between, trace
from core.errors import Refusal
from games.models import RuleVersion
from games.seeds import UnreadableSeed, decrypt_seed

CHECKS = (Check.CHAIN, *PLAY, Check.MONEY, Check.ROWS, Check.LEDGER)


class Parts(Struct):
    """A record's events, parsed."""

    reading: Reading
    personal: dict[int, Event]  # of players' streams, by id
    seeds: dict[str, bytes]  # live ones too


class Replayer:
    """Rounds that come in their table's order are quickest: each starts from where the last one left the shoe."""

    def __init__(self) -> None:
        self._last: tuple[str, int, Between] | None = None
        self._seeds: dict[str, bytes] = {}
        self._versions: dict[str, tuple[int | None, Any]] = {}

    def replay(self, record: Record) -> Parts:
        """Replays the round, and raises the first Difference from its record."""
        parts = self.prepare(record)
        parts.reading.read()
        self.compare(record, parts)
        return parts

    def prepare(self, record: Record) -> Parts:
        stream, table, personal = record.stream, [], {}
        for event_id, event in records.parse(record.events).items():
            if event.stream == stream:
                table.append(event)
            elif event.stream.startswith("player/"):
                personal[event_id] = event
        if not table:
            raise Difference(Check.CHAIN, f"round {record.id}", "all of its table's events are missing")
        seeds = self._decrypt(record)
        return Parts(Reading(table, self._before(record, table), seeds), personal, seeds)

    def compare(self, record: Record, parts: Parts) -> None:
        reading, personal = parts.reading, list(parts.personal.values())
        if not reading.cards_proved:
            raise Difference(Check.SHOE, f"round {record.id}", "no stored shoe has the commitment of its events")
        money = check_money(reading, personal, reading.bets)
        try:
            comparison.compare_round(record, reading, self._version(record.round.rule_version_id))
            comparison.compare_bets(record, reading, money.owners)
            comparison.compare_clicks(record, personal)
        except MALFORMED as error:
            raise malformed(Check.ROWS, f"round {record.id}", error) from error
        comparison.compare_transfers(parts.personal, record.transfers, money.transfers)
        if reading.played:
            self._last = (record.round.instance_id, record.round.number, reading.after)

    def _before(self, record: Record, table: list[Event]) -> Between:
        if self._last and self._last[:2] == (record.round.instance_id, record.round.number - 1):
            return self._last[2]
        return trace(list(records.parse(record.earlier or earlier_rows(table)).values()))

    def _decrypt(self, record: Record) -> dict[str, bytes]:
        known, self._seeds = self._seeds, {}
        for shoe in record.shoes:
            try:
                self._seeds[shoe.encrypted_seed] = known.get(shoe.encrypted_seed) or decrypt_seed(shoe.encrypted_seed)
            except UnreadableSeed as error:
                raise Difference(Check.SHOE, f"shoe {usual_id(shoe.id)}", str(error)) from None
        return {shoe.commitment: self._seeds[shoe.encrypted_seed] for shoe in record.shoes}

    def _version(self, key: str) -> tuple[int | None, Any]:
        if key not in self._versions:
            found = rows(RuleVersion.objects.filter(pk=key), "number", "rules")
            self._versions[key] = (found[0][0], json.decode(found[0][1])) if found else (None, None)
        return self._versions[key]


def ended_record(round_id: UUID) -> Record:
    """Loads a round that has ended. Call it inside `read_snapshot`."""
    for record in records.load([round_id.hex]):
        if record.round.ended_at is None:
            raise still_open(round_id)
        return record
    raise not_found(round_id)


def still_open(round_id: UUID) -> Refusal:
    return Refusal("round_open", f"Round {round_id} is still being played. Ask again when it has ended.")


def not_found(round_id: UUID) -> Refusal:
    return Refusal("round_not_found", f"There is no round {round_id}.", status=404)
