import pytest
from django.utils import timezone

from config.demo.casino import open_demo
from wallets.players import balances_of


@pytest.fixture
def demo(db):
    return open_demo(now=timezone.now())


def test_a_browser_stays_one_guest_who_is_funded_once(client, demo):
    for table in ("european", "acite"):
        assert client.post("/", {"table": table, "language": "lv"}, follow=True).status_code == 200
    assert [balances_of(player) for player in demo.players.all()] == [{"EUR": 100_000}]


def test_an_unknown_table_is_named_and_makes_no_player(client, demo):
    answer = client.post("/", {"table": "roulette"})
    assert (answer.status_code, "roulette" in answer.text, demo.players.count()) == (404, True, 0)


def test_production_has_no_lobby(client, demo, settings):
    assert 'href="/v1/docs"' in client.get("/").text
    settings.PRODUCTION = True
    assert client.get("/").status_code == client.post("/", {"table": "european"}).status_code == 404
