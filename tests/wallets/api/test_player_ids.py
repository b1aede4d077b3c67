import pytest

from tests.rig.casino import Casino
from tests.rig.protection import exclude
from tests.rig.races import at_once

UUID = "6f9619ff-8b86-4011-b42d-00c04fc964ff"


def test_a_uuid_is_the_same_player_in_any_case(casino):
    casino.seat(UUID)
    assert exclude(casino, UUID, source="player").ok
    assert casino.put_player(UUID.upper()).ok["player_id"] == UUID
    assert casino.balance(UUID.upper()) == 10_000
    body = {"player_id": UUID.title(), "table": "european", "currency": "EUR"}
    assert casino.call("POST", "/v1/operator/sessions", body).refusal == (403, "player_excluded")


@pytest.mark.parametrize("player_id", ["anna", UUID.replace("-", ""), f"x{UUID}", f"{UUID}a"])
def test_any_other_id_keeps_its_case(casino, player_id):
    casino.seat(player_id)
    assert casino.put_player(player_id.upper()).ok["player_id"] == player_id.upper()
    assert casino.balance(player_id.upper()) == 0


def test_spellings_that_race_make_one_player(transactional_db):
    casino = Casino("Lido")
    spellings = [UUID, UUID.upper(), UUID.title()] * 2
    created = at_once(*(lambda each=each: casino.put_player(each).ok["player_id"] for each in spellings))
    assert set(created) == {casino.operator.players.get().external_id}
