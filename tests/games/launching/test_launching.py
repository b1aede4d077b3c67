import pytest
from django.test import Client

from core.errors import Invalid
from games.models import Session
from operators.origins import frame_ancestors, parse_origin
from tests.rig.protection import ELEVEN, bodies

SITE = "https://casino.example"


def allow(casino, *origins):
    return casino.call("PUT", "/v1/operator/origins", {"origins": origins})


@pytest.mark.parametrize(
    ("typed", "origin"),
    [
        (" HTTPS://Casino.Example:443/ ", SITE),
        ("http://localhost:3000", "http://localhost:3000"),
        ("https://kazīno.example", "https://xn--kazno-o3a.example"),
    ],
)
def test_an_origin_is_kept_as_a_browser_sends_it(typed, origin):
    assert parse_origin(typed) == origin


@pytest.mark.parametrize(
    "typed",
    ["casino.example", "*", "null", "https://*.example", f"{SITE}/games", f"{SITE}:99999", f"{SITE}; script-src *", ""],
)
def test_anything_but_one_origin_is_refused(typed):
    with pytest.raises(Invalid):
        parse_origin(typed)


def test_only_the_operator_s_own_origins_may_call_the_player_s_api(casino, rival, anna):
    def preflight(origin):
        return Client().options("/v1/play/bets", headers={"Origin": origin, "Access-Control-Request-Method": "POST"})

    def look_from(origin):
        answer = anna.call("GET", "/v1/play/table", headers={"Origin": origin})
        return answer.status, answer.headers.get("Access-Control-Allow-Origin")

    assert allow(casino, f"{SITE}/").ok == {"origins": [SITE]} and allow(rival, "https://rival.example").ok
    assert "Idempotency-Key" in preflight(SITE)["Access-Control-Allow-Headers"]
    assert "Access-Control-Allow-Origin" not in preflight("https://other.example")
    assert (look_from(SITE), look_from("http://testserver")) == ((200, SITE), (200, None))
    assert look_from("https://rival.example") == look_from("null") == (403, None)
    assert (
        "Access-Control-Allow-Origin" not in casino.call("GET", "/v1/operator/tables", headers={"Origin": SITE}).headers
    )
    anna.secret = "cs_unknown"
    assert look_from(SITE) == (401, SITE)


def test_a_manager_lists_the_sites(casino, staff):
    page = staff("manager").press(casino.operator, "change-origins", origins="https://A.example/\r\nhttps://b.example")
    casino.operator.refresh_from_db()
    assert frame_ancestors(casino.operator) == "'self' https://a.example https://b.example"
    assert "https://a.example" in page and bodies("origins.changed")[0]["old"] == []


def test_a_session_keeps_its_launch_details_and_no_event_holds_the_address(casino, staff):
    links = {"lobby_url": f"{SITE}/lobby?from=blackjack", "deposit_url": f"{SITE}/cashier"}
    anna = casino.seat("anna", ip="2001:DB8:0::7", country="lv", **links)
    assert anna.view()["session"].items() >= links.items()
    assert "IP address 2001:db8::7 Country LV" in staff("support").read(Session.objects.get())
    assert bodies("session.opened")[0].keys() == {"table", "currency"}
    for field, bad in [
        ("lobby_url", "javascript:alert(1)"),
        ("deposit_url", "/pay"),
        ("ip", "1.2.3"),
        ("country", "LVA"),
    ]:
        body = {"player_id": "anna", "table": "european", "currency": "EUR", field: bad}
        assert casino.call("POST", "/v1/operator/sessions", body).body["errors"][0]["field"] == field


def test_an_operator_closes_its_own_session_and_the_open_hand_is_finished(casino, rival, anna):
    round, path = anna.bet(cards=ELEVEN).ok["round"], f"/v1/operator/sessions/{anna.session_id}"
    assert rival.call("DELETE", path).refusal == (404, "session_not_found")
    assert [casino.call("DELETE", path).status for _ in range(2)] == [204, 204]
    assert anna.bet().refusal == (401, "session_closed")
    assert casino.get(f"/v1/operator/rounds/{round['id']}").ok["status"] == "settled"


def test_staff_close_a_session(anna, staff):
    assert "Closed by the operator" in staff("support").press(Session.objects.get(), "close")
    assert anna.bet().refusal == (401, "session_closed")
