"""Checks the transfers in players' streams against the stakes and payouts that the round's replay gives."""

from collections.abc import Collection, Sequence

from audit.verifier.chain import Event
from audit.verifier.differences import MALFORMED, Check, Difference, malformed, unequal
from audit.verifier.reading import Bet, Reading
from games.engine.bets import cost_of

_STAKE_KINDS = ("money.stake", "money.payout", "money.refund")
WITHHELD_KINDS = ("actions.withheld", "actions.limited")  # for want of funds, and by a limit on the player
BET_KINDS = frozenset([*_STAKE_KINDS, *WITHHELD_KINDS, "money.adjustment", "decision.refused"])


def check_money(reading: Reading, events: Sequence[Event], bets: Collection[str]) -> dict[str, str]:
    """`events` must hold all the money of these bets, and no other. Returns each bet's player stream."""
    owners: dict[str, str] = {}
    due = _transfers_due(reading, bets)
    corrected: set[str] = set()
    for event in events:
        if event.kind not in BET_KINDS:
            continue
        try:
            if (key := event.body["bet"]) not in bets or event.subject != reading.ending.subject:
                raise Difference(Check.MONEY, event, "it is about no bet of this player in this round")
            if owners.setdefault(key, event.stream) != event.stream:
                raise Difference(Check.MONEY, event, "its bet is another player's")
            if event.kind in _STAKE_KINDS:
                _check_stake(event, reading.bets[key], due)
            elif event.kind == "money.adjustment":
                _check_correction(event, reading.bets[key], corrected)
            elif event.kind in WITHHELD_KINDS:
                _check_withheld(event, reading.bets[key])
        except MALFORMED as error:
            raise malformed(Check.MONEY, event, error) from error
    for kind, key, number in due:
        raise Difference(Check.MONEY, f"bet {key}", f"the {kind} event of its stake {number} is missing")
    return owners


def _transfers_due(reading: Reading, bets: Collection[str]) -> dict[tuple[str, str, int], int]:
    """Returns what the player's balance must gain, by kind of event, bet and stake number."""
    due = {}
    for key in bets:
        bet = reading.bets[key]
        release = "money.payout" if bet.status == "settled" else "money.refund"
        for number, amount in bet.stakes.items():
            due["money.stake", bet.id, number], due[release, bet.id, number] = -amount, bet.returns[number]
    return due


def _check_stake(event: Event, bet: Bet, due: dict[tuple[str, str, int], int]) -> None:
    number = event.body["stake"]
    if (amount := due.pop((event.kind, bet.id, number), None)) is None:
        raise Difference(Check.MONEY, event, "the round gives no such transfer, or gives it only once")
    held = bet.stakes[number] if event.kind == "money.stake" else -bet.stakes[number]
    house = -held - amount
    _check_transfer(event, bet, amount, {"held": held, "house": house} if house else {"held": held})


def _check_correction(event: Event, bet: Bet, corrected: set[str]) -> None:
    amount = event.body["amount"]
    if bet.status != "settled" or bet.id in corrected or amount < 0:
        raise Difference(Check.MONEY, event, "a settled bet may be corrected once, and no money taken back")
    corrected.add(bet.id)
    _check_transfer(event, bet, amount, {"adjustments": -amount} if amount else {})


def _check_transfer(event: Event, bet: Bet, amount: int, legs: dict[str, int]) -> None:
    """`legs` are the transfer's entries without the player's own. An account that gains nothing has no entry."""
    body = event.body
    if body["amount"] != amount or body["currency"] != bet.currency:
        raise unequal(Check.MONEY, event, "the amount", (body["amount"], body["currency"]), (amount, bet.currency))
    if amount:  # a seamless wallet keeps the money itself, so the player's leg is in the operator's clearing account
        legs["clearing" if "clearing" in body["entries"] else "player"] = amount
    if body["entries"] != legs:
        raise unequal(Check.MONEY, event, "the set of entries", body["entries"], legs)
    if body["balance_after"] != (balance := body["balance_before"] + amount):
        raise unequal(Check.MONEY, event, "the balance after", body["balance_after"], balance)


def _check_withheld(event: Event, bet: Bet) -> None:
    turn = event.body["turn"]
    for action in event.body["actions"]:
        taken = bet.decisions[turn].body["action"]
        if action not in bet.offered[turn] or action == taken or not cost_of(action, bet.amount):
            raise Difference(Check.MONEY, event, f"{action} could not have been withheld at this turn")
