import pytest

from core.events.models import Event


def test_saving_a_player_again_keeps_what_was_left_out(casino):
    first = casino.put_player("anna", name="Anna B", country="lv", test=True).ok
    assert (first["name"], first["country"], first["test"]) == ("Anna B", "LV", True)
    assert casino.put_player("anna").ok == first
    assert casino.put_player("anna", name="").ok == first | {"name": ""}


def test_no_event_holds_a_players_details(casino):
    casino.put_player("anna", name="Secret Name")
    casino.put_player("anna", email="secret@example.com")
    assert Event.objects.filter(kind__startswith="player.").count() == 2
    assert not Event.objects.filter(canonical__icontains="secret").exists()


@pytest.mark.parametrize("player_id", ["<b>x</b>", "=1+1", "Jānis Ō", "a b?c#d%2F", "007"])
def test_a_players_id_is_the_operators_own_text(casino, player_id):
    assert casino.put_player(player_id).ok["player_id"] == player_id
    assert casino.deposit(player_id, 5).ok["player_id"] == player_id
    assert casino.open_session(player_id).view()["balance"] == 5


def test_a_new_player_has_nothing_in_each_currency(casino):
    casino.put_player("anna")
    assert casino.get("/v1/operator/players/anna/balances").ok == {"EUR": 0, "JPY": 0, "KWD": 0}
