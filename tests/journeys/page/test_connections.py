"""Lost answers, a missing stream, missed rounds and idleness."""

import pytest
from playwright.sync_api import expect

pytestmark = [pytest.mark.drill, pytest.mark.postgresql]  # the page is the same on both databases


def without_stream(tab):
    tab.page.route("**/v1/play/stream", lambda route: route.fulfill(body=""))
    return tab


def test_a_bet_whose_answer_is_lost_is_sent_again_and_placed_once(casino, open_tab):
    tab, keys = open_tab().launch(casino.seat("anna")), []

    def lose_the_first_answer(route):
        keys.append(route.request.headers["idempotency-key"])
        answer = route.fetch()
        route.abort() if len(keys) == 1 else route.fulfill(response=answer)

    tab.page.route("**/v1/play/bets", lose_the_first_answer)
    tab.deal("A 9 T")  # it ends at once, so a second bet would be taken
    tab.reaches("betting")
    assert tab.result() == "You win €25.00"
    assert (len(keys), len(set(keys)), casino.balance("anna")) == (2, 1, 11_500)
    assert "ERR_FAILED" in tab.errors.pop()


def test_without_a_stream_the_page_polls_and_says_when_it_is_cut_off(casino, open_tab):
    tab = without_stream(open_tab()).launch(casino.seat("anna"))
    tab.context.set_offline(True)
    expect(tab.find(".notice")).to_have_text("Connection lost. Reconnecting…")
    assert tab.player.bet(cards="T 9 6").ok
    tab.context.set_offline(False)
    assert (tab.offers(), tab.own("total"), tab.notices()) == (["double", "hit", "stand"], ["16"], [])
    assert tab.player.finish()
    assert tab.result()
    tab.errors[:] = [error for error in tab.errors if "ERR_INTERNET_DISCONNECTED" not in error]


def test_a_result_is_shown_even_if_the_next_round_opened_first(casino, open_tab):
    anna = casino.seat("anna", "acite")
    assert anna.bet(1000, cards="T 9 T T").ok
    tab = without_stream(open_tab()).launch(anna)
    tab.reaches("deciding")
    held = []
    tab.page.route("**/v1/play/table", lambda route: held.append(route))
    while not held:
        tab.page.wait_for_timeout(50)
    anna.finish()
    assert casino.seat("bruno", "acite").bet(seat=2).ok
    held[0].continue_()

    expect(tab.find('[data-seat="2"] .amount')).to_have_text("€1")
    expect(tab.find("#narration")).to_contain_text("You win €20.00")
    assert tab.find("#returned").inner_text() == "€20.00"


def test_an_idle_player_is_warned_and_then_told_why_the_session_closed(casino, open_tab, wait, settings):
    tab = open_tab().launch(casino.seat("anna"))
    wait(settings.IDLE_SECONDS - 100)
    tab.look_again()
    expect(tab.find(".notice")).to_contain_text("Unless you play, your session closes in")
    wait(101)
    tab.look_again()
    expect(tab.find("dialog")).to_contain_text("You were away for a while")
    assert tab.faults() == []
    tab.errors[:] = [error for error in tab.errors if "401" not in error]
