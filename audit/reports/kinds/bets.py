"""The reports with a row for each bet: the bets that make up the performance report, and the large wins."""

from django.db.models import F, Max, Min, QuerySet, Sum

from audit.reports.kinds.base import CURRENCY, Column, Row, Type
from audit.reports.kinds.listing import Listing
from audit.reports.kinds.performance import play_days
from audit.reports.models import LargeWin
from audit.reports.selection import Selection
from games.models import Bet

_WHICH_BET = (
    Column("ended_at", "Ended", Type.MOMENT),
    Column("round", "Round", Type.ID),
    Column("bet", "Bet", Type.ID),
    Column("table", "Table code", Type.TEXT, "The slug."),
    Column("table_name", "Table", Type.TEXT),
    Column("player_id", "Player", Type.TEXT, "Your own id."),
    CURRENCY,
    Column("amount", "Initial bet", Type.MONEY),
    Column("staked", "Staked", Type.MONEY, "With doubles, splits and insurance."),
    Column("returned", "Returned", Type.MONEY),
)
_OF_BET = {name: name for name in ("ended_at", "currency", "amount", "staked", "returned")} | {
    "round": "round_id",
    "bet": "id",
    "table": "table__slug",
    "table_name": "table__name",
    "player_pk": "player_id",
    "player_id": "player__external_id",
}


class Bets(Listing):
    name = "bets"
    title = "Bets by round"
    icon = "receipt_long"
    about = "Every bet behind the performance report, with its round. The columns add up to that report's."
    filters = ("currency", "table", "rule_version")
    brief = ("ended_at", "table_name", "player_id", "amount", "staked", "returned", "revenue", "status")
    columns = (
        *_WHICH_BET,
        Column("revenue", "Gross gaming revenue", Type.MONEY),
        Column("insurance_staked", "Insurance staked", Type.MONEY),
        Column("insurance_returned", "Insurance returned", Type.MONEY),
        Column("void_stakes", "Void stakes given back", Type.MONEY),
        Column("status", "Status", Type.WORD, "`settled`, or `void` if the round was voided while open."),
        Column("seat", "Seat", Type.COUNT),
        Column("rule_version", "Rule version", Type.COUNT),
    )
    time_field = "round_opened_at"
    lookups = (
        _OF_BET
        | {name: name for name in ("insurance_staked", "insurance_returned", "status", "seat")}
        | {"rule_version": "round__rule_version__number"}
    )

    def found(self, selection: Selection) -> QuerySet[Bet]:
        opened = play_days(selection).aggregate(first=Min("first_opened_at"), last=Max("last_opened_at"))
        if not opened["first"]:
            return Bet.objects.none()
        return Bet.objects.filter(
            round_opened_at__range=(opened["first"], opened["last"]),
            ended_at__gte=selection.start,
            ended_at__lt=selection.end,
            status__in=[Bet.Status.SETTLED, Bet.Status.VOID],
            is_test=False,
            **selection.lookups(rule_version="round__rule_version"),
        )

    def complete(self, rows: list[Row], selection: Selection) -> None:
        for row in rows:
            row |= {"revenue": row["staked"] - row["returned"], "void_stakes": 0}
            if row["status"] == Bet.Status.VOID:
                row |= {"void_stakes": row["staked"], "amount": 0, "staked": 0, "returned": 0}

    def size(self, selection: Selection) -> int:
        return play_days(selection).aggregate(size=Sum(F("bets") + F("void_rounds")))["size"] or 0


class LargeWins(Listing):
    name = "large-wins"
    title = "Large wins"
    icon = "trophy"
    about = "Bets that won the threshold or more, over and above their stakes."
    filters = ("currency", "table")
    brief = ("ended_at", "table_name", "player_id", "amount", "staked", "returned", "won", "threshold")
    columns = (
        *_WHICH_BET,
        Column("won", "Won", Type.MONEY, "Total wins less total bets."),
        Column("threshold", "Threshold", Type.MONEY, "The one in force when the bet settled."),
    )
    time_field = "won_at"
    lookups = {key: f"bet__{path}" for key, path in _OF_BET.items()} | {"threshold": "threshold"}

    def found(self, selection: Selection) -> QuerySet[LargeWin]:
        return LargeWin.objects.filter(won_at__gte=selection.start, won_at__lt=selection.end, **selection.lookups())

    def complete(self, rows: list[Row], selection: Selection) -> None:
        for row in rows:
            row["won"] = row["returned"] - row["staked"]
