"""200 players on one shared table."""

from concurrent.futures import ThreadPoolExecutor
from random import Random
from uuid import UUID

import pytest
from django.db import connection
from django.db.models import Sum
from django.utils import timezone

from config.tasks import TASKS
from games.models import Bet, Decision, Round, Session
from games.play.betting import NewBet, place_bets
from games.play.decisions import decide
from games.play.view import look
from wallets.models import Balance, Entry

PLAYERS, FUNDS, CONNECTIONS = 200, 1_000_000, 2


def concurrently(work, items):
    def run(share):
        try:
            return [work(*item) for item in share]
        finally:
            connection.close()

    with ThreadPoolExecutor(CONNECTIONS) as pool:
        list(pool.map(run, [items[start::CONNECTIONS] for start in range(CONNECTIONS)]))


@pytest.mark.drill
@pytest.mark.postgresql
def test_a_crowd_with_silent_players_plays_rounds_that_balance_and_replay(
    transactional_db, casino, wait, command, settings, pytestconfig
):
    rounds = pytestconfig.getoption("crowd_rounds")
    random, settings.IDLE_SECONDS = Random(200), 86_400
    for number in range(PLAYERS):
        casino.seat(f"p{number}", "live-shared", funds=FUNDS)
    sessions = list(Session.objects.select_related("player"))

    def bet(session, seat, amount):
        place_bets(session=session, bets=[NewBet(seat, amount)], client_seed=str(amount), now=timezone.now())

    def answer(session, bet, action):
        decide(session=session, bet_id=UUID(bet["id"]), turn=bet["turn"], action=action, now=timezone.now())

    for _ in range(rounds):
        silent = set(random.sample(sessions, PLAYERS // 5))
        concurrently(bet, [(each, random.randint(1, 3), 10 * random.randint(10, 99)) for each in sessions])
        while not (views := look(sessions=sessions, now=timezone.now()))[0]["round"]["ended_at"]:
            bets = [(each, view["round"]["bets"][0]) for each, view in zip(sessions, views, strict=True)]
            asked = [(each, bet) for each, bet in bets if bet["actions"] and each not in silent]
            concurrently(answer, [(each, bet, random.choice(bet["actions"])) for each, bet in asked])
            if not asked:
                wait(15)
                TASKS["act_on_deadlines"]()

    assert (Round.objects.count(), Bet.objects.filter(status="settled").count()) == (rounds, PLAYERS * rounds)
    assert set(Decision.objects.values_list("made_by", flat=True)) == {"player", "timeout"}
    accounts = dict(Entry.objects.values_list("account").annotate(Sum("amount")))
    results = Bet.objects.aggregate(house=Sum("staked") - Sum("returned"))
    assert (accounts["held"], accounts["house"], sum(accounts.values())) == (0, results["house"], 0)
    assert Balance.objects.aggregate(total=Sum("amount"))["total"] == PLAYERS * FUNDS - results["house"]
    code, replayed = command("replay", "--all")
    assert (code, replayed["ok"], replayed["rounds"]) == (0, True, rounds)
    assert command("verify_audit")[1]["failure"] is None
