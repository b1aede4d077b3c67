from games.models.rounds import Bet, Decision, RefusedDecision, Round
from games.models.sessions import Connection, Place, Session
from games.models.shoes import Shoe, TableInstance
from games.models.tables import LimitVersion, RuleVersion, Table

__all__ = [
    "Bet",
    "Connection",
    "Decision",
    "LimitVersion",
    "Place",
    "RefusedDecision",
    "Round",
    "RuleVersion",
    "Session",
    "Shoe",
    "Table",
    "TableInstance",
]
