"""Synthetic history for the back office's benchmark: a little real play, copied in SQL over the same month.

Each copy has its own players, sessions, rounds, bets, transfers, wallet calls and large wins, and one event for each
round and transfer. Entries, decisions and shoes are not copied, as no list reads them.
The copies do not replay.
"""

from django.db import connection
from django.db.models import DateTimeField, Model

from audit.reports.models import LargeWin, MoneyDay, PlayDay, SignificantEvent
from core.events.models import Event
from core.formats import new_id
from games.models import Bet, Round, Session
from tests.rig.guards import guards_lifted
from wallets.models import Balance, Player, Transfer
from wallets.remote.models import Debit, Delivery, WalletSession


def _uuid(column: str) -> str:
    return f"(lpad(to_hex(copy), 6, '0') || substr({column}::text, 7))::uuid"


def _number(column: str) -> str:
    return f"{column} + copy * 1000000::bigint"


def _text(column: str) -> str:
    return f"left(copy || '-' || {column}, 64)"


# For each model: how each column that must differ is made. All times move back by a second for each copy.
_COPIED = {
    Player: {"id": _uuid, "external_id": _text},
    Balance: {"id": _number, "player_id": _uuid},
    Session: {"id": _uuid, "player_id": _uuid, "token_digest": _text, "page_digest": _text},
    Round: {"id": _uuid, "number": _number},
    Bet: dict.fromkeys(["id", "round_id", "player_id", "session_id"], _uuid),
    Event: {"id": _number, "number": _number, "subject": _uuid},
    Transfer: dict.fromkeys(["id", "player_id", "round_id", "bet_id"], _uuid) | {"event_id": _number},
    Debit: dict.fromkeys(["id", "player_id", "round_id", "cycle", "bet_id"], _uuid),
    Delivery: dict.fromkeys(["id", "player_id", "debit_id"], _uuid),
    LargeWin: {"bet_id": _uuid},
    SignificantEvent: {"event_id": _number},
}
_ONLY = {
    Event: "kind IN ('round.settled', 'win.large') OR kind LIKE 'money.%'",
    SignificantEvent: "event_id IN (SELECT id FROM events_event WHERE kind = 'win.large')",
}


def _add_wallet_calls() -> None:
    """Adds the calls that a seamless wallet would have left of the same play, so that its lists are long too."""
    player = Player.objects.earliest("pk")
    session = WalletSession.objects.create(id=new_id(), player=player, currency="EUR", table="european")
    for stake in Transfer.objects.filter(kind=Transfer.Kind.STAKE):
        same = {name: getattr(stake, name) for name in ("operator_id", "player_id", "currency", "created_at")}
        same["amount"], time = -stake.amount, stake.created_at
        of_bet = {name: getattr(stake, name) for name in ("id", "round_id", "bet_id", "stake_number")}
        debit = Debit.objects.create(
            session=session, cycle=stake.id, state="credited", expires_at=time, **of_bet, **same
        )
        Delivery.objects.create(kind="credit", debit=debit, state="delivered", due_at=time, ended_at=time, **same)


def keep_originals() -> None:
    _add_wallet_calls()
    with connection.cursor() as cursor:
        for model in _COPIED:
            table = model._meta.db_table
            cursor.execute(f"CREATE TABLE original_{table} AS SELECT * FROM {table} WHERE {_ONLY.get(model, 'true')}")


def grow(*, had: int, copies: int) -> None:
    """Grows the tables from `had` times the original play to `copies` times."""
    with guards_lifted() as cursor:
        cursor.execute("SET maintenance_work_mem = '256MB'")
        for model, changes in _COPIED.items():
            _copy(cursor, model, changes, had, copies)
        for model in (PlayDay, MoneyDay):
            sums = [each.column for each in model._meta.fields if each.default == 0]
            changes = ", ".join(f"{column} = {column} / {had} * {copies}" for column in sums)
            cursor.execute(f"UPDATE {model._meta.db_table} SET {changes}")
        cursor.execute(f"UPDATE reports_playday SET first_opened_at = first_opened_at - interval '{copies - had} s'")
        cursor.execute("VACUUM ANALYZE")


def _copy(cursor, model: type[Model], changes, had: int, copies: int) -> None:
    table, columns = model._meta.db_table, {}
    for field in model._meta.fields:
        name = f'"{field.column}"'
        moved = f"{name} - copy * interval '1 s'" if isinstance(field, DateTimeField) else name
        columns[name] = changes[field.column](name) if field.column in changes else moved
    # Building an index afterwards is many times quicker than keeping it up.
    cursor.execute(
        "SELECT indexname, indexdef FROM pg_indexes "
        "WHERE tablename = %s AND indexname NOT IN (SELECT conname FROM pg_constraint)",
        [table],
    )
    indexes = cursor.fetchall()
    for name, _ in indexes:
        cursor.execute(f'DROP INDEX "{name}"')
    cursor.execute(
        f"INSERT INTO {table} ({', '.join(columns)}) SELECT {', '.join(columns.values())} "
        f"FROM generate_series({had}, {copies - 1}) AS copy, original_{table}"
    )
    for _, definition in indexes:
        cursor.execute(definition)
