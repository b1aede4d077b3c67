from collections import Counter
from random import Random

import pytest

from config.tasks import TASKS
from core.errors import Refusal
from games.engine.cards import DECK
from games.engine.shuffle import commit, shuffled
from games.models import Round, Shoe
from games.play.interventions import retire_shoe, void_round
from tests.rig.casino import by_test

ONE_DECK = {"preset": "acite", "decks": 1, "seats": 5}


def details(player, view):
    return player.get(f"/v1/play/rounds/{view['round']['id']}").ok


def cards_from_seeds(round):
    """As an outsider would rebuild them, from the API's answer alone."""
    cards = []
    for shoe in round["shoes"]:
        seed = bytes.fromhex(shoe["server_seed"])
        assert commit(seed) == shoe["commitment"]
        whole = shuffled(
            decks=shoe["decks"], server_seed=seed, client_seed=shoe["client_seed"], left_out=shoe["left_out"]
        )
        cards += list(whole)[shoe["position"] :]
    return cards[: len(round["cards"])]


@pytest.mark.parametrize("kind", ["private", "shared"])
def test_the_round_that_reaches_the_cut_card_is_the_shoes_last(casino, command, kind):
    casino.add_table("cut", ONE_DECK | {"reshuffle": "cut_card", "penetration_percent": 50}, kind=kind)
    player, dealt = casino.seat("anna", "cut"), 0
    while dealt < 26:
        first = player.bet(100, client_seed=f"after {dealt}").ok
        view = player.finish()
        round = details(player, view)
        assert [(shoe["position"], shoe["client_seed"]) for shoe in round["shoes"]] == [(dealt, "after 0")]
        dealt += len(round["cards"])
        assert (round["shoes"][0]["server_seed"] is None) == (dealt < 26)
        assert view["shoe"] is None if dealt >= 26 else (view["shoe"]["dealt"], view["shoe"]["cut_card"]) == (dealt, 26)
    assert cards_from_seeds(round) == round["cards"]

    (shoe,) = details(player, player.bet(100).ok)["shoes"]
    assert (shoe["commitment"], shoe["position"]) == (first["next_commitment"], 0)
    assert command("replay", "--all")[1]["ok"]


@pytest.mark.parametrize("kind", ["private", "shared"])
def test_a_shoe_that_runs_out_inside_a_round_is_followed_by_the_cards_not_on_the_table(casino, command, wait, kind):
    casino.add_table("deep", ONE_DECK, kind=kind)
    player, random, seen_open = casino.seat("anna", "deep", funds=10**7), Random(1), False
    while not seen_open:
        promised = player.view()["next_commitment"]
        round = details(player, player.bet(100, seats=[1, 2, 3, 4, 5], client_seed="x").ok)
        if seen_open := len(round["shoes"]) == 2 and not round["ended_at"]:
            assert [(shoe["server_seed"], shoe["commitment"] == promised) for shoe in round["shoes"]] == [
                (None, False),
                (None, True),
            ]
            assert round["shoes"][1]["left_out"] == []  # it may hold the hole card
            size = player.view()["shoe"]["size"]
        view = player.finish(random.choice)
    round = details(player, view)
    first, second = round["shoes"]
    assert (first["server_seed"] is None, second["server_seed"] is None) == (False, True)
    assert second["left_out"] == round["cards"][: len(second["left_out"])]
    assert view["shoe"]["size"] == size == 52 - len(second["left_out"])
    assert Counter(round["cards"]) <= Counter(DECK)

    player.bet(100)
    player.finish()
    wait(3600)
    TASKS["act_on_deadlines"]()
    rounds = casino.get("/v1/operator/rounds").ok["results"]
    assert [cards_from_seeds(each) for each in rounds] == [each["cards"] for each in rounds]
    assert command("replay", "--all")[1]["ok"]


@pytest.mark.parametrize("worker", [True, False])
def test_a_shoe_idle_for_an_hour_is_retired_with_or_without_a_worker(casino, wait, settings, worker):
    settings.IDLE_SECONDS = 7200
    player = casino.seat("anna", "acite")
    player.bet(100)
    view = player.finish()
    wait(3599)
    assert player.view()["shoe"] == view["shoe"]
    wait(1)
    if worker:
        TASKS["act_on_deadlines"]()
        assert Shoe.objects.get().end == "idle"
    assert details(player, player.bet(100).ok)["shoes"][0]["position"] == 0
    assert details(player, view)["shoes"][0]["server_seed"]


def test_staff_retire_a_shoe_only_at_the_end_of_the_round_in_play(casino, wait):
    player = casino.seat("anna", "acite")
    view = player.bet(100, cards="T 9 T .").ok
    retire_shoe(shoe=Shoe.objects.get(), reason="A dispute", **by_test())
    assert details(player, view)["shoes"][0]["server_seed"] is None
    round = details(player, player.finish())
    assert cards_from_seeds(round) == round["cards"]


def test_a_void_gives_each_stake_back_once_and_retires_the_shoe(casino, wait):
    splits, waits = casino.seat("anna", "live-shared"), casino.seat("boris", "live-shared")
    splits.bet(100, cards="8 789 8 .")
    waits.bet(200)
    splits.decide("split")
    void_round(round=Round.objects.get(), reason="A fault", **by_test())

    view = splits.view()
    (bet,) = view["round"]["bets"]
    assert (view["round"]["status"], view["shoe"], bet["staked"], bet["returned"]) == ("void", None, 200, 200)
    assert (view["balance"], waits.view()["balance"], waits.own_bets()[0]["actions"]) == (10_000, 10_000, [])
    with pytest.raises(Refusal, match="has ended"):
        void_round(round=Round.objects.get(), reason="Again", **by_test())


def test_a_seed_stays_readable_after_its_key_is_rotated(anna, settings):
    anna.bet(100, cards="T 9 T .")
    settings.SEED_KEYS = ["n" * 32, *settings.SEED_KEYS]
    round = details(anna, anna.finish())
    assert cards_from_seeds(round) == round["cards"]
