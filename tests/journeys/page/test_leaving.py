"""The ways out of the page, and the browser's Back button."""

import pytest
from playwright.sync_api import expect

from tests.rig.servers import wait_for

pytestmark = [pytest.mark.drill, pytest.mark.postgresql]  # the page is the same on both databases

CLOSED = (401, "session_closed")


@pytest.fixture
def lobby(site):
    return f"{site}/lobby.html"


@pytest.fixture
def tab(casino, open_tab, lobby):
    """The player has come from the casino's lobby."""
    tab = open_tab()
    tab.page.goto(lobby)
    yield tab.launch(casino.seat("anna", lobby_url=lobby, deposit_url=lobby))
    tab.allow_errors("401")


def home(tab):
    tab.table.get_by_role("link", name="Back to the casino").click()


def back(tab):
    tab.settle()
    tab.page.evaluate("history.back()")


def assert_has_left(tab, lobby):
    expect(tab.page).to_have_url(lobby)
    wait_for(lambda: tab.player.get("/v1/play/table").status == 401, seconds=10, what="the session to close")
    assert tab.player.get("/v1/play/table").refusal == CLOSED


@pytest.mark.parametrize("leave", [home, back])
def test_going_to_the_casino_closes_the_session(tab, lobby, leave):
    leave(tab)
    assert_has_left(tab, lobby)


@pytest.mark.parametrize("leave", [home, back])
def test_a_player_with_a_hand_in_play_is_asked_first(casino, tab, lobby, leave):
    tab.deal("T 9 T T")
    tab.reaches("deciding")
    leave(tab)
    expect(tab.find("dialog")).to_contain_text("the server finishes any open hand")
    assert tab.faults() == []
    tab.tool("Stay at the table")
    assert tab.player.view()["round"]["status"] == "playing"
    expect(tab.find("dialog")).to_have_count(0)
    leave(tab)
    tab.tool("Back to the casino")
    assert_has_left(tab, lobby)
    assert casino.balance("anna") == 11_000


def test_a_server_that_does_not_answer_keeps_nobody_at_the_table(tab, lobby):
    tab.page.route("**/v1/play/session", lambda route: route.abort())
    home(tab)
    expect(tab.page).to_have_url(lobby)
    tab.allow_errors("ERR_FAILED")


def test_deposit_opens_beside_the_table_and_keeps_the_hand(tab, lobby):
    tab.deal("T 9 T T")
    with tab.context.expect_page() as opened:
        tab.page.get_by_role("link", name="Deposit").click()
    expect(opened.value).to_have_url(lobby)
    tab.press("stand")
    assert tab.result() == "You win €20.00"


def test_a_frame_closes_its_session_before_it_tells_its_parent_to_go_home(casino, in_frame, lobby):
    tab = in_frame(casino.seat("anna", lobby_url=lobby))
    tab.page.route(lobby, lambda route: route.fulfill(status=204), times=1)  # which leaves the page in place
    home(tab)
    tab.page.wait_for_function("heard.at(-1).type === 'home'")
    assert tab.page.evaluate("heard.map(({ type }) => type).slice(-2)") == ["session.ended", "home"]
    tab.find("dialog a").click()
    assert_has_left(tab, lobby)
    tab.allow_errors("401")


def test_back_closes_one_panel_at_a_time_and_the_page_forgets_nothing(tab, lobby):
    tab.tool("Menu")
    tab.tool("Limits and breaks")
    for left in (1, 0):
        back(tab)
        expect(tab.find("dialog")).to_have_count(left)
    tab.tool("Menu")
    tab.tool("Italiano")
    expect(tab.control("deal")).to_have_text("Carte")
    tab.tool("Regole")
    tab.tool("Chiudi")
    tab.page.wait_for_function("history.state.depth === 1")
    tab.page.evaluate("sessionStorage.clear()")
    tab.page.reload()
    expect(tab.control("deal")).to_have_text("Carte")
    back(tab)  # the closed panels have left no entry behind
    assert_has_left(tab, lobby)


def test_in_a_frame_back_closes_a_panel_and_closing_one_leaves_the_parents_history_alone(casino, in_frame, site):
    tab = in_frame(casino.seat("anna"))
    tab.tool("Rules")
    back(tab)
    expect(tab.find("dialog")).to_have_count(0)
    tab.tool("Rules")
    tab.page.evaluate("history.pushState(null, '', '#cashier')")
    tab.tool("Close")
    tab.press("chip-1000")
    assert tab.page.url == f"{site}/#cashier"
