"""Who is at a shared table, and on which seats.

A player is at the table from opening a session until they leave, go idle or sit out too many rounds. Betting on a
seat takes it.
"""

from collections.abc import Collection
from uuid import UUID

from django.db.models import QuerySet

from games.models import Bet, Place, Round
from games.play.state import Play
from operators.refusals import Refusal


def arrive(play: Play, player_id: UUID) -> None:
    """From now on the betting window waits for this player too."""
    if not _places_of(play, player_id).exists():
        play.dealt.places.create(player_id=player_id, since_round=play.dealt.round.number if play.dealt.round else 0)


def take(play: Play, round: Round, player_id: UUID, seats: Collection[int]) -> None:
    """Hold these seats for bets in this round. To stay within the table's bound, give up seats with no bet."""
    if not play.rules.shared_seats:
        taken = play.dealt.places.filter(seat__in=seats).exclude(player_id=player_id).values_list("seat", flat=True)
        for seat in taken:
            raise Refusal("seat_taken", f"Seat {seat} is another player's.", field="seat")
    held = list(_places_of(play, player_id).order_by("-since_round", "-has_bet", "seat"))
    others = [place for place in held if place.seat and place.seat not in seats]
    kept = others[: play.table.seats_per_player - len(seats)]
    if given_up := [place.pk for place in held if place not in kept]:
        Place.objects.filter(pk__in=given_up).delete()
    Place.objects.bulk_create(
        Place(dealt_table=play.dealt, player_id=player_id, seat=seat, since_round=round.number, has_bet=True)
        for seat in seats
    )


def note_taken_back(play: Play, bet: Bet) -> None:
    _places_of(play, bet.player_id).filter(seat=bet.seat).update(has_bet=False)


def everyone_has_bet(play: Play, round: Round) -> bool:
    betting = play.dealt.places.filter(since_round=round.number, has_bet=True).values("player_id")
    return not play.dealt.places.exclude(player_id__in=betting).exists()


def leave(play: Play, player_id: UUID) -> None:
    """Bets already placed stand, and hold their seats until the round ends."""
    _free(play, _places_of(play, player_id))


def free_sat_out(play: Play, round: Round) -> None:
    _free(play, play.dealt.places.filter(since_round__lte=round.number - play.table.sit_out_rounds), round)


def _free(play: Play, places: QuerySet[Place], round: Round | None = None) -> None:
    if seats := list(places.values_list("seat", flat=True)):
        places.delete()
        if freed := sorted(seat for seat in seats if seat):
            play.announce("seats.freed", {"seats": freed}, round=round)


def _places_of(play: Play, player_id: UUID) -> QuerySet[Place]:
    return play.dealt.places.filter(player_id=player_id)
