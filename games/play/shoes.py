"""Committing, starting and retiring shoes."""

from datetime import timedelta

from core.events.journal import SERVER
from games.engine.shoe import Draw
from games.engine.shuffle import SHUFFLE_VERSION, join_client_seeds
from games.event_kinds import SHOE_COMMITTED, SHOE_RETIRED, SHOE_STARTED
from games.models import Round, Shoe
from games.play.state import Play
from games.seeds import new_seed
from games.tables.config import load_rules

MAX_IDLE_TIME = timedelta(hours=1)


def start_shoe(play: Play, round: Round) -> Shoe:
    """Start the shoe whose commitment is pending, and commit its successor. Nothing else replaces a commitment."""
    instance = play.instance
    shoe = instance.shoe = Shoe(
        operator_id=instance.operator_id,
        instance=instance,
        rule_version_id=round.rule_version_id,
        shuffle_version=SHUFFLE_VERSION,
        decks=play.rules.decks,
        commitment=instance.next_commitment,
        encrypted_seed=instance.next_encrypted_seed,
        client_seed=join_client_seeds(bet.client_seed for bet in play.all_bets()),
        started_at=play.now,
    )
    instance.next_commitment, instance.next_encrypted_seed = new_seed()
    play.announce(SHOE_STARTED(shoe.commitment, shoe.client_seed, SHUFFLE_VERSION), round=round)
    play.announce(SHOE_COMMITTED(instance.next_commitment), round=round)
    play.work.add(shoe)
    return shoe


def hold_shoe(play: Play) -> None:
    """As a round opens, stop the shoe's idle timer, and retire the shoe if the rules have changed."""
    if shoe := play.live_shoe:
        shoe.idle_at = None
        if shoe.rule_version_id != play.terms.book.id:
            retire(play, shoe, Shoe.End.RULES_CHANGED)


def count_dealt(play: Play, round: Round, draw: Draw) -> None:
    """As a round ends, record how far it dealt its shoes. Only now may the cards on the table be stored."""
    *emptied, shoe = round.shoes
    for each in emptied:
        each.dealt = each.size
        retire(play, each, Shoe.End.RAN_OUT, round=round)
    shoe.dealt, shoe.left_out = draw.position, " ".join(draw.left_out)
    if not shoe.end and play.rules.ends_shoe(dealt=shoe.dealt, size=shoe.size):
        shoe.end = Shoe.End.FINISHED


def release_shoe(play: Play, round: Round) -> None:
    """As a round ends, retire the shoe if it has a reason to end, or else start its idle timer."""
    if shoe := play.live_shoe:
        shoe.idle_at = play.now + MAX_IDLE_TIME
        if shoe.end:
            retire(play, shoe, shoe.end, round=round)


def retire(play: Play, shoe: Shoe, end: str, *, actor: str = SERVER, round: Round | None = None) -> None:
    """Retire the shoe. Anyone may then read its seed, so no open round may have drawn from it."""
    shoe.end, shoe.retired_at, shoe.idle_at = end, play.now, None
    shoe.unweighed = load_rules(shoe.rule_version_id).rules.can_be_counted
    play.announce(SHOE_RETIRED(shoe.commitment, shoe.dealt, end), actor=actor, round=round)
