"""Requests on a connection that dies, and on one whose tables a migration changes."""

from itertools import count
from uuid import uuid4

import pytest
from django.db import close_old_connections, connection
from django.test import Client
from django.utils import timezone

from games.models import Bet
from tests.rig.relay import FAULTS, database_relay
from wallets.remote.debits import roll_back_expired

pytestmark = pytest.mark.postgresql
UNAVAILABLE = (503, "unavailable")


@pytest.fixture
def relay(transactional_db):
    with database_relay() as relay:
        yield relay


def break_each_round_trip(relay, fault, prepare, check=None):
    """`prepare` returns a request, which is broken at its first round trip, then at its second, and so on.

    Each must get a 503 or succeed all the same. Returns how many succeeded.
    """
    succeeded = 0
    for trip in count(1):
        request = prepare()
        relay.start_counting(fault=fault, at_trip=trip)
        response, trips = request(), relay.trips
        relay.start_counting()
        close_old_connections()  # as the end of a real request does
        if trips < trip:
            break
        if response.status == 200:
            succeeded += 1
        else:
            assert (response.refusal, response.headers["Retry-After"]) == (UNAVAILABLE, "1"), trip
        if check:
            check(request)
    assert response.ok and trip > 3
    return succeeded


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("has_plans", [False, True], ids=["new connection", "used connection"])
def test_a_bet_whose_connection_dies_gets_503_and_is_placed_once_when_sent_again(relay, anna, fault, has_plans):
    keys = []

    def prepare():
        if keys:
            anna.finish()
        if not has_plans:
            connection.close()
        connection.ensure_connection()
        keys.append(uuid4().hex)
        return lambda: anna.bet(100, key=keys[-1])

    def check(request):
        assert request().ok
        assert Bet.objects.count() == len(keys)

    if has_plans:
        check(prepare())
    assert break_each_round_trip(relay, fault, prepare, check) == 0


@pytest.mark.parametrize("fault", FAULTS)
def test_a_decision_whose_connection_dies_gets_503_and_is_made_once_when_sent_again(relay, anna, fault):
    def prepare():
        (bet,) = anna.own_bets(anna.bet(100, cards="T 9 T .").ok)
        return lambda: anna.decide("stand", bet)

    def check(request):
        assert [each["action"] for each in anna.own_bets(request().ok)[0]["decisions"]] == ["stand"]

    check(prepare())
    assert break_each_round_trip(relay, fault, prepare, check) == 0


@pytest.mark.parametrize("fault", FAULTS)
def test_a_deposit_whose_connection_dies_gets_503_and_is_paid_once_when_sent_again(relay, casino, anna, fault):
    keys = []

    def prepare():
        keys.append(uuid4().hex)
        return lambda: casino.deposit("anna", 1, key=keys[-1])

    def check(request):
        assert request().ok["balance"] == 10_000 + len(keys)

    assert break_each_round_trip(relay, fault, prepare, check) == 0


def test_a_seamless_bet_whose_connection_dies_gets_503_and_loses_no_money(relay, marina, wait):
    """Its writes are sent without their COMMIT, and between them come the ORM's own queries."""
    players = []

    def prepare():
        players.append(marina.seat(uuid4().hex))
        return lambda: players[-1].bet(100)

    assert prepare()().ok
    assert break_each_round_trip(relay, "response lost", prepare) == 1  # the ROLLBACK of the dry run is not needed
    wait(60)
    roll_back_expired(now=timezone.now())
    for player in players:
        if player.view()["round"]:
            player.finish()
    marina.deliver()
    marina.assert_agrees()


@pytest.mark.parametrize("page", ["table", "launch", "back office"])
def test_a_connection_that_died_between_requests_gives_503_once(relay, anna, staff, page):
    browser = Client(raise_request_exception=False, headers={"Authorization": f"Bearer {anna.secret}"})
    browser.cookies = staff("manager").cookies
    address = {"table": "/v1/play/table", "launch": anna.launch_url, "back office": "/admin/"}[page]
    relay.start_counting()
    relay.terminate_backend()
    response = browser.get(address)
    assert (response.status_code, response.get("Retry-After")) == (503, "1")
    close_old_connections()
    assert browser.get(address).status_code < 400


def test_a_backend_that_ends_itself_for_an_idle_transaction_gives_503(relay, anna, monkeypatch):
    """PostgreSQL files this error under "invalid transaction state", and not as a lost connection."""

    def stall(*arguments):
        with connection.cursor() as cursor:
            cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 1")
        relay.wait_for_backend_to_end()
        return "ab" * 32, "unused"

    relay.start_counting()
    monkeypatch.setattr("games.play.shoes.new_seed", stall)
    assert anna.bet(100).refusal == UNAVAILABLE


@pytest.fixture
def alter(relay):
    """Changes a column's type from another connection, as `migrate` does, and changes it back afterwards."""
    undo = []

    def alter(table, column, new_type):
        attribute = "FROM pg_attribute WHERE attrelid = %s::regclass AND attname = %s"
        found = relay.observer.execute(f"SELECT format_type(atttypid, atttypmod) {attribute}", [table, column])
        (old_type,) = found.fetchone()
        undo.append(f'ALTER TABLE {table} ALTER "{column}" TYPE {old_type}')
        relay.observer.execute(f'ALTER TABLE {table} ALTER "{column}" TYPE {new_type}')

    yield alter
    for statement in undo:
        relay.observer.execute(statement)


@pytest.mark.parametrize(
    "change",
    [
        ("games_session", "language", "varchar(8)"),  # read outside a transaction
        ("games_round", "bets_placed", "bigint"),  # read by the statements that begin one
        ("games_bet", "client_seed", "text"),  # read in the middle of one
        ("games_decision", "id", "integer"),  # returned by the writes that commit one
    ],
    ids=lambda change: change[0],
)
def test_play_goes_on_over_the_same_connection_after_a_migration(anna, alter, change):
    def play():
        (bet,) = anna.own_bets(anna.bet(100, cards="T 9 T .").ok)
        assert anna.decide("stand", bet).ok["round"]["status"] == "settled"

    play()
    backend = connection.connection.info.backend_pid
    alter(*change)
    play()
    assert (connection.connection.info.backend_pid, Bet.objects.count()) == (backend, 2)


def test_a_launch_link_is_not_spent_on_a_stale_plan(casino, anna, alter, client):
    assert client.get(anna.launch_url).status_code == 303
    launch_url = casino.open_session("anna").launch_url
    alter("games_session", "language", "varchar(8)")
    assert client.get(launch_url).status_code == 303
