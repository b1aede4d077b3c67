"""Who is at a shared table, and on which seats.

A player is at the table from opening a session until they leave, go idle or sit out too many rounds. Betting on a
seat takes it. One who plays for fun has a copy of the table to themselves, and needs no place.
"""

from collections.abc import Collection
from uuid import UUID

from core.errors import Refusal
from core.unit_of_work import save_now
from games.event_kinds import SEATS_FREED
from games.models import Bet, Place, Round
from games.play import queries
from games.play.state import Play


def arrive(play: Play, player_id: UUID) -> None:
    """Give the player a place, so that the betting window waits for them too."""
    if not play.instance.player_id and not queries.places_of_player(play.instance.id, player_id):
        play.instance.places.create(
            player_id=player_id, since_round=play.instance.round.number if play.instance.round else 0
        )


def take(play: Play, round: Round, player_id: UUID, seats: Collection[int]) -> None:
    """Hold these seats for bets in this round. To stay within the table's bound, give up seats with no bet."""
    if play.instance.player_id:
        return
    if not play.rules.shared_seats:
        for seat, holder, _ in queries.occupancy(play.instance.id, {player_id}):
            if seat in seats and holder != player_id:
                raise Refusal("seat_taken", f"Seat {seat} is another player's.", field="seat")
    held = queries.places_of_player(play.instance.id, player_id)
    others = [place for place in held if place.seat and place.seat not in seats]
    kept = [place for place in held if place.seat in seats] + others[: play.table.seats_per_player - len(seats)]
    if given_up := [place.pk for place in held if place not in kept]:
        Place.objects.filter(pk__in=given_up).delete()
    by_seat = {place.seat: place for place in kept}
    places = [by_seat.get(seat) or Place(instance=play.instance, player_id=player_id, seat=seat) for seat in seats]
    for place in places:
        place.since_round, place.has_bet = round.number, True
    save_now(places)


def note_taken_back(play: Play, bet: Bet) -> None:
    play.instance.places.filter(player_id=bet.player_id, seat=bet.seat).update(has_bet=False)


def everyone_has_bet(play: Play, round: Round) -> bool:
    return not queries.first_place_without_a_bet(play.instance.id, round.number)


def leave(play: Play, player_id: UUID) -> None:
    """Free the player's places. Bets already placed stand, and hold their seats until the round ends."""
    _free(play, queries.places_of_player(play.instance.id, player_id))


def free_sat_out(play: Play, round: Round) -> None:
    _free(play, queries.places_unused_since(play.instance.id, round.number - play.table.sit_out_rounds))


def _free(play: Play, places: list[Place]) -> None:
    """A round's events run without a gap, so a seat that is freed inside one shows with its next event."""
    if places:
        Place.objects.filter(pk__in=[place.pk for place in places]).delete()
    if (freed := sorted(place.seat for place in places if place.seat)) and not play.open_round:
        play.announce(SEATS_FREED(freed))
