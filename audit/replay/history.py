"""Replaying many rounds, in batches."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from uuid import UUID

from django.db.models import Func, QuerySet, TextField, Value
from django.db.models.lookups import GreaterThan, LessThanOrEqual

from audit.database import one_moment, rows
from audit.replay import records
from audit.replay.records import ORDER, Record
from audit.replay.rounds import Replayer
from audit.verifier.differences import Difference
from events.formats import Json
from games.models import Round

BATCH = 500
BATCHES_IN_A_PAGE = 10  # of ids, whose query is built anew each time
MOST_FAILURES_KEPT = 100

Key = tuple[str, int]  # a place in the ORDER of rounds
Progress = Callable[[int], None]


@dataclass
class Replayed:
    rounds: int = 0
    skipped_open: int = 0
    failed: int = 0
    failures: list[Json] = field(default_factory=list)  # the first few

    def add(self, other: "Replayed") -> None:
        self.rounds += other.rounds
        self.skipped_open += other.skipped_open
        self.failed += other.failed
        self.failures = [*self.failures, *other.failures][:MOST_FAILURES_KEPT]


def replay_rounds(*, rounds: QuerySet[Round], on_progress: Progress = lambda done: None) -> Replayed:
    """Memory holds one batch. Each batch is read at one moment, so play may go on."""
    result, replayer = Replayed(), Replayer()
    for batch in _batches(rounds):
        result.add(_replay_batch(replayer, batch))
        on_progress(len(batch))
    return result


def replay_everything(*, on_progress: Progress = lambda done: None) -> Replayed:
    return replay_rounds(rounds=Round.objects.all(), on_progress=on_progress)


def _replay_batch(replayer: Replayer, batch: Sequence[Record]) -> Replayed:
    ended, failures = [record for record in batch if record.round.ended_at], []
    for record in ended:
        try:
            replayer.replay(record)
        except Difference as difference:
            failures.append({"round": record.id} | difference.as_json())
    return Replayed(len(ended), len(batch) - len(ended), len(failures), failures)


def _batches(rounds: QuerySet[Round]) -> Iterator[list[Record]]:
    after, size = None, BATCH * BATCHES_IN_A_PAGE
    while True:
        page = rows(between(rounds, after)[:size], "pk", *ORDER)
        for start in range(0, len(page), BATCH):
            with one_moment():
                batch = records.load(row[0] for row in page[start : start + BATCH])
            yield batch
        if len(page) < size:
            return
        after = page[-1][1:]


def between(rounds: QuerySet[Round], after: Key | None, through: Key | None = None) -> QuerySet[Round]:
    for compare, key in ((GreaterThan, after), (LessThanOrEqual, through)):
        if key:
            rounds = rounds.filter(compare(_row(*ORDER), _row(Value(UUID(key[0])), Value(key[1]))))
    return rounds.order_by(*ORDER)


def _row(*values: str | Value) -> Func:
    """`(a, b) > (x, y)` starts from the right place in the index, which its form with OR does not."""
    return Func(*values, function="", output_field=TextField())
