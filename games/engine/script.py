"""Playing stated cards and actions, to ask what should have happened."""

from collections.abc import Mapping
from typing import Any

from games.engine.bets import Action
from games.engine.cards import parse_cards
from games.engine.round import IllegalAction, OutOfCards, Round
from games.engine.schema import parse_rules

TIMEOUT = "timeout"


def play_script(script: Mapping[str, object]) -> dict[str, Any]:
    """Plays one round of a `deal` file. Raises ValueError, with the cause, if it cannot be played."""
    if missing := [key for key in ("rules", "cards", "bets") if key not in script]:
        raise ValueError(f"{', '.join(missing)}: missing")
    rules = parse_rules(script["rules"])
    cards = parse_cards(_text(script, "cards"))
    bets = _bets(script["bets"])
    words = ":".join(part.strip() for part in _text(script, "actions").split(":")).replace(",", " ").split()
    actions = [_action(word, [bet[0] for bet in bets]) for word in words]
    try:
        round = Round(rules, bets, iter(cards))
        for index, (bet_id, action) in enumerate(actions):
            try:
                round.answer(bet_id, action or round.default_answer(bet_id))
            except IllegalAction as error:
                return {"status": "refused", "action_index": index, "reason": str(error)}
    except OutOfCards as error:
        raise ValueError(f"cards: {error}") from None
    return _result(round)


def _text(script: Mapping[str, object], key: str) -> str:
    value = script.get(key) or ""
    if isinstance(value, list) and all(isinstance(word, str) for word in value):
        return " ".join(value)
    if not isinstance(value, str):
        raise ValueError(f"{key}: must be text")
    return value


def _bets(stated: object) -> list[tuple[str, int, int]]:
    if not isinstance(stated, list) or not stated:
        raise ValueError("bets: must be a list of at least one bet")
    bets = []
    for index, bet in enumerate(stated):
        if not isinstance(bet, Mapping) or not isinstance(bet.get("id"), str):
            raise ValueError(f"bets[{index}]: must be an object whose id is text")
        for key in ("seat", "amount"):
            if type(bet.get(key)) is not int or bet[key] >= 2**63:
                raise ValueError(f"bets[{index}].{key}: {bet.get(key)!r} is not a whole number that fits 64 bits")
        bets.append((bet["id"].strip(), bet["seat"], bet["amount"]))
    return bets


def _action(word: str, bet_ids: list[str]) -> tuple[str, Action | None]:
    stated_id, _, name = word.rpartition(":")
    matches = [stated_id] if stated_id in bet_ids else [key for key in bet_ids if key.lower() == stated_id.lower()]
    if len(matches) != 1:
        raise ValueError(f"actions: {word!r} must be bet:action, for one of the bets {', '.join(bet_ids)}")
    if name.lower() not in (*Action, TIMEOUT):
        raise ValueError(f"actions: {name!r} is none of {', '.join(Action)}, {TIMEOUT}")
    return matches[0], None if name.lower() == TIMEOUT else Action(name.lower())


def _result(round: Round) -> dict[str, Any]:
    if round.waiting:
        return {"status": "waiting", "waiting": round.waiting, "cards_used": len(round.drawn)}
    bets = {
        bet.id: {"staked": bet.staked, "returned": bet.returned, "hands": [" ".join(hand.cards) for hand in bet.hands]}
        for bet in round.bets.values()
    }
    return {"status": "settled", "dealer": " ".join(round.dealer), "bets": bets, "cards_used": len(round.drawn)}
