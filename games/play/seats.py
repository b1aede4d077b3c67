"""Who is at a shared table, and on which seats.

A player is at the table from opening a session until they leave, go idle or sit out too many rounds. Betting on a
seat takes it. One who plays for fun has a copy of the table to themselves, and needs no place.
"""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from django.db.models import Case, Count, QuerySet, When

from core.errors import Refusal
from core.statements import Prepared, insert
from games.models import Bet, Place, Round
from games.play.state import Play


def arrive(play: Play, player_id: UUID) -> None:
    """From now on the betting window waits for this player too."""
    if not play.instance.player_id and not _held(play.instance.id, player_id):
        play.instance.places.create(
            player_id=player_id, since_round=play.instance.round.number if play.instance.round else 0
        )


def take(play: Play, round: Round, player_id: UUID, seats: Collection[int]) -> None:
    """Hold these seats for bets in this round. To stay within the table's bound, give up seats with no bet."""
    if play.instance.player_id:
        return
    if not play.rules.shared_seats:
        for seat, holder, _ in occupancy(play.instance.id, {player_id}):
            if seat in seats and holder != player_id:
                raise Refusal("seat_taken", f"Seat {seat} is another player's.", field="seat")
    held = _held(play.instance.id, player_id)
    others = [place for place in held if place.seat and place.seat not in seats]
    kept = [place for place in held if place.seat in seats] + others[: play.table.seats_per_player - len(seats)]
    if given_up := [place.pk for place in held if place not in kept]:
        Place.objects.filter(pk__in=given_up).delete()
    by_seat = {place.seat: place for place in kept}
    places = [by_seat.get(seat) or Place(instance=play.instance, player_id=player_id, seat=seat) for seat in seats]
    for place in places:
        place.since_round, place.has_bet = round.number, True
    insert(places, or_update=("since_round", "has_bet"))


def note_taken_back(play: Play, bet: Bet) -> None:
    play.instance.places.filter(player_id=bet.player_id, seat=bet.seat).update(has_bet=False)


def everyone_has_bet(play: Play, round: Round) -> bool:
    return not _one_without_a_bet(play.instance.id, round.number)


def leave(play: Play, player_id: UUID) -> None:
    """Bets already placed stand, and hold their seats until the round ends."""
    _free(play, _held(play.instance.id, player_id))


def free_sat_out(play: Play, round: Round) -> None:
    _free(play, _unused_since(play.instance.id, round.number - play.table.sit_out_rounds))


def _free(play: Play, places: list[Place]) -> None:
    """A round's events run without a gap, so a seat that is freed inside one shows with its next event."""
    if places:
        Place.objects.filter(pk__in=[place.pk for place in places]).delete()
    if (freed := sorted(place.seat for place in places if place.seat)) and not play.open_round:
        play.announce("seats.freed", {"seats": freed})


@Prepared
def occupancy(instance_id: UUID, player_ids: set[UUID]) -> QuerySet[Any, tuple[int, UUID | None, int]]:
    """(seat, player, count) for each seat that is held. All players but these are counted together, under None."""
    places = Place.objects.filter(instance_id=instance_id, seat__isnull=False)
    named: QuerySet[Any] = places.annotate(holder=Case(When(player_id__in=player_ids, then="player_id")))
    counted: QuerySet[Any, Any] = named.values_list("seat", "holder").annotate(Count("id"))
    return counted


@Prepared
def _held(instance_id: UUID, player_id: UUID) -> QuerySet[Place]:
    """The most recently used first."""
    places = Place.objects.filter(instance_id=instance_id, player_id=player_id)
    return places.order_by("-since_round", "-has_bet", "seat")


@Prepared
def _unused_since(instance_id: UUID, round_number: int) -> QuerySet[Place]:
    return Place.objects.filter(instance_id=instance_id, since_round__lte=round_number)


@Prepared
def _one_without_a_bet(instance_id: UUID, round_number: int) -> QuerySet[Place]:
    places = Place.objects.filter(instance_id=instance_id)
    return places.exclude(player_id__in=places.filter(since_round=round_number, has_bet=True).values("player_id"))[:1]
