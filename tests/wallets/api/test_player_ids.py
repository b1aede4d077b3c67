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


def test_a_retry_in_another_case_moves_no_money_again_and_disputes_are_found_by_it(casino):
    casino.seat(UUID, funds=0)
    assert [casino.deposit(each, 1000, key="k").ok["balance"] for each in (UUID.upper(), UUID)] == [1000, 1000]
    assert casino.call("POST", "/v1/operator/disputes", {"player_id": UUID, "complaint": "Why?"}, key="d").ok
    assert len(casino.get(f"/v1/operator/disputes?player_id={UUID.upper()}").ok["results"]) == 1


def test_twins_are_erased_together(casino):
    for spelling in (UUID, "twin"):
        assert casino.put_player(spelling, name="Anna").ok
    casino.operator.players.filter(external_id="twin").update(external_id=UUID.upper(), uuid=UUID, is_twin=True)
    assert casino.call("POST", f"{casino.player_path(UUID)}/erasure").ok["status"] == "erased"
    assert list(casino.operator.players.values_list("name", flat=True)) == ["", ""]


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
