"""What limits add to a request. `tests/games/api/test_statements.py` pins it at nothing for a player with none."""

from django.utils import timezone

from games.play.sessions import find_session
from games.play.timers import catch_up
from games.play.view import look
from tests.games.api.test_statements import statements
from tests.rig.cards import client_seed_for
from tests.rig.protection import ELEVEN, LOSES, play, set_limit
from wallets.protection.models import Meter

READ, WRITE = "SELECT protection_meter", "INSERT protection_meter"


def of_protection(run):
    return [each for each in run if "protection_" in each or "stops_" in each or each == "SELECT events_event"]


def test_limits_cost_one_read_and_for_a_stake_one_write(casino, anna):
    for kind, period in [("stake", "day"), ("loss", "month"), ("time", "week")]:
        assert set_limit(casino, "anna", kind, 90_000, period).ok
    play(anna)
    seed = client_seed_for(anna.session_id, ELEVEN)
    with statements() as betting:
        (bet,) = anna.own_bets(anna.bet(client_seed=seed).ok)
    with statements() as looking:
        anna.view()
    with statements() as doubling:
        assert anna.decide("double", bet).ok
    assert [of_protection(run) for run in (betting, looking, doubling)] == [[READ, WRITE], [READ], [READ, WRITE]]


def test_another_player_s_limit_costs_nothing(casino, anna):
    casino.put_player("boris")
    assert set_limit(casino, "boris", "stake", 100).ok
    with statements() as run:
        play(anna)
    assert run and of_protection(run) == []


def test_a_crowd_with_limits_is_read_in_one_statement(casino, wait):
    assert set_limit(casino, None, "stake", 150).ok
    players = [casino.seat(f"p{number}", "live-shared") for number in range(4)]
    for player in players:
        assert player.bet(cards=ELEVEN if player is players[-1] else None).ok
    sessions = [find_session(token=player.secret, now=timezone.now()) for player in players]
    with statements() as pushing:
        look(sessions=sessions, now=timezone.now())
    wait(16)
    with statements() as timing_out:
        catch_up(sessions[0].instance_id, now=timezone.now())
    assert of_protection(pushing) == of_protection(timing_out) == [READ]


def test_what_is_left_to_read_does_not_grow_with_history(casino, anna):
    def events_after_the_meter():
        play(anna, cards=LOSES)
        meter = Meter.objects.get()
        return meter.stream.length - meter.position

    assert set_limit(casino, "anna", "stake", 90_000, "month").ok
    play(anna)
    early = events_after_the_meter()
    for _ in range(5):
        play(anna)
    assert events_after_the_meter() == early == 2  # the last round's stake and its payout
