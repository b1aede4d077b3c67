"""A shoe's life: committed, started, retired."""

from datetime import timedelta

from core.events.journal import SERVER
from games.engine.shoe import Draw
from games.engine.shuffle import SHUFFLE_VERSION, join_client_seeds
from games.models import Round, Shoe
from games.play.state import Play
from games.seeds import new_seed
from games.tables.terms import rule_book

IDLE_SHOE = timedelta(hours=1)


def start_shoe(play: Play, round: Round) -> Shoe:
    """Start the shoe whose commitment is pending, and commit its successor. Nothing else replaces a commitment."""
    dealt = play.instance
    shoe = dealt.shoe = Shoe(
        operator_id=dealt.operator_id,
        instance=dealt,
        rule_version_id=round.rule_version_id,
        shuffle_version=SHUFFLE_VERSION,
        decks=play.rules.decks,
        commitment=dealt.next_commitment,
        encrypted_seed=dealt.next_encrypted_seed,
        client_seed=join_client_seeds(bet.client_seed for bet in play.all_bets()),
        started_at=play.now,
    )
    dealt.next_commitment, dealt.next_encrypted_seed = new_seed()
    body = {"commitment": shoe.commitment, "client_seed": shoe.client_seed, "shuffle_version": SHUFFLE_VERSION}
    play.announce("shoe.started", body, round=round)
    play.announce("shoe.committed", {"commitment": dealt.next_commitment}, round=round)
    play.changed(shoe, dealt)
    return shoe


def hold_shoe(play: Play) -> None:
    """As a round opens: new rules need a new shoe, and a shoe in use is not idle."""
    if shoe := play.live_shoe:
        shoe.idle_at = None
        play.changed(shoe)
        if shoe.rule_version_id != play.terms.book.id:
            retire(play, shoe, Shoe.End.RULES_CHANGED)


def count_dealt(play: Play, round: Round, draw: Draw) -> None:
    """As a round ends: note how far it took its shoes. Only now may the cards on the table be stored."""
    *emptied, shoe = round.shoes
    for each in emptied:
        each.dealt = each.size
        retire(play, each, Shoe.End.RAN_OUT, round=round)
    shoe.dealt, shoe.left_out = draw.position, " ".join(draw.left_out)
    if not shoe.end and play.rules.ends_shoe(dealt=shoe.dealt, size=shoe.size):
        shoe.end = Shoe.End.FINISHED


def release_shoe(play: Play, round: Round) -> None:
    """As a round ends: retire the shoe if it has a reason to end, or else start its idle hour."""
    if shoe := play.live_shoe:
        shoe.idle_at = play.now + IDLE_SHOE
        play.changed(shoe)
        if shoe.end:
            retire(play, shoe, shoe.end, round=round)


def retire(play: Play, shoe: Shoe, end: str, *, actor: str = SERVER, round: Round | None = None) -> None:
    """From here on anyone may read the seed, so no open round may have drawn from this shoe."""
    shoe.end, shoe.retired_at, shoe.idle_at = end, play.now, None
    shoe.unweighed = rule_book(shoe.rule_version_id).rules.can_be_counted
    body = {"commitment": shoe.commitment, "dealt": shoe.dealt, "end": end}
    play.announce("shoe.retired", body, actor=actor, round=round)
    play.changed(shoe)
