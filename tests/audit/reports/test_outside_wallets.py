from tests.rig.clients import PlayerClient
from tests.rig.hands import WIN, play
from wallets.remote.protocols.calls import Verb
from wallets.remote.sandbox.server import NetworkFault


def rows(casino, name):
    return casino.get(f"/v1/operator/reports/{name}").ok["results"]


def test_a_win_is_owed_until_the_seamless_wallet_has_taken_it(marina, staff, at):
    play(marina.seat("anna"), 200, WIN)
    marina.next(Verb.CREDIT, NetworkFault.BEFORE)
    marina.deliver()
    finance = staff("finance", marina)
    assert [(row["staked"], row["revenue"], row["held"]) for row in rows(marina, "performance")] == [(200, -200, 0)]
    assert [(row["closing"], row["undelivered"], row["owed"]) for row in rows(marina, "liability")] == [(0, 400, 400)]
    assert "Undelivered payments 1 1 being tried again" in finance.read("/admin/")
    at("2026-03-01 12:01Z")
    marina.deliver()
    assert [row["owed"] for row in rows(marina, "liability")] == [0]
    assert "Undelivered payments 0" in finance.read("/admin/")


def test_fun_money_is_in_no_report(casino):
    session = casino.call("POST", "/v1/operator/sessions", {"fun": True, "table": "european", "currency": "EUR"}).ok
    play(PlayerClient("guest", session, casino.wire), 50_000, WIN)
    assert [rows(casino, name) for name in ("performance", "bets", "liability", "large-wins")] == [[]] * 4
