from django.apps import apps
from django.utils import timezone

from core.models import IdempotencyRecord
from games.models import Session
from games.play.connections import connect
from tests.rig.protection import ELEVEN, bodies, exclude, set_limit
from wallets.protection import erasure

DETAILS = {"name": "Anna Bērziņa", "email": "anna@example.com"}
PHONE, ADDRESS = "AnnasPhone/1.0", "203.0.113.7"


def erase(casino):
    return casino.call("POST", "/v1/operator/players/anna/erasure")


def still_stored():
    everything = repr([list(model._default_manager.values()) for model in apps.get_models()])
    return [each for each in (*DETAILS.values(), PHONE, ADDRESS) if each in everything]


def test_erasure_leaves_no_detail_anywhere_and_every_chain_verifies(casino, rival, command):
    def stale_click():
        body = {"bet": bet["id"], "turn": 9, "action": "hit"}
        assert anna.call("POST", "/v1/play/decisions", body, headers={"User-Agent": PHONE}).refusal

    anna = casino.seat("anna", ip=ADDRESS, country="LV")
    assert casino.put_player("anna", **DETAILS, country="LV").ok
    connect(session_id=anna.session_id, device=PHONE, now=timezone.now())
    (bet,) = anna.own_bets(anna.bet(cards=ELEVEN).ok)
    stale_click()
    assert set_limit(casino, "anna", "loss", 500).ok and exclude(casino, "anna").ok
    assert len(still_stored()) == 4 and erase(rival).refusal == (404, "player_not_found")

    assert erase(casino).ok == {"status": "erased", "waiting_for": []}
    stale_click()
    assert still_stored() == [] and casino.put_player("anna").ok["country"] == ""
    kept = casino.get("/v1/operator/players/anna/limits").ok
    assert kept["limits"] and kept["exclusion"]
    assert [each["status"] for each in casino.get("/v1/operator/rounds?player_id=anna").ok["results"]] == ["settled"]
    assert command("verify_audit")[0] == command("replay", "--all")[0] == 0


def test_erasure_waits_for_a_hold_and_then_finishes_by_itself(casino, anna, staff, monkeypatch):
    monkeypatch.setattr(erasure, "_HOLDS", {})
    under_inquiry = {"anna"}
    erasure.erasure_hold("inquiry")(lambda player, now: "An inquiry is open." * (player.external_id in under_inquiry))
    assert casino.put_player("anna", **DETAILS).ok
    assert erase(casino).ok == {"status": "waiting", "waiting_for": ["inquiry"]}
    assert "An inquiry is open." in staff("compliance").press(casino.operator.players.get(), "erase")
    erasure.finish_waiting_erasures(now=timezone.now())
    assert still_stored() and anna.view()

    under_inquiry.clear()
    for _ in range(2):
        erasure.finish_waiting_erasures(now=timezone.now())
    assert still_stored() == []
    assert (len(bodies("player.erasure_held")), len(bodies("player.erased"))) == (1, 1)


def test_a_link_is_erased_from_the_stored_response_to_a_bet(casino):
    link = "https://lido.example/deposit?mail=anna@players.example"
    anna = casino.seat("anna", deposit_url=link)
    first = anna.bet(key="k").ok
    assert first["session"]["deposit_url"] == link
    assert casino.open_session("anna").bet(key="k").ok == first
    assert casino.call("POST", "/v1/operator/players/anna/erasure").ok["status"] == "erased"
    assert not IdempotencyRecord.objects.filter(body__contains="players.example").exists()
    assert casino.open_session("anna").bet(key="k").ok["session"]["deposit_url"] is None


def test_nothing_personal_is_stored_again_until_the_operator_says_that_the_player_is_back(casino, anna):
    assert casino.call("POST", "/v1/operator/players/anna/erasure").ok
    assert casino.put_player("anna", name="Anna", email="anna@players.example").ok["name"] == ""
    again = casino.open_session("anna", ip="192.0.2.7", country="LV", lobby_url="https://lido.example/anna")
    assert again.view()["session"]["lobby_url"]
    assert again.call("DELETE", "/v1/play/session").status == 204
    assert set(Session.objects.values_list("ip", "country", "lobby_url")) == {("", "", "")}
    back = casino.put_player("anna", name="Anna", erased=False).ok
    assert (back["name"], back["erased"]) == ("Anna", False)
