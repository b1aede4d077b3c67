"""No press answers a question that has only just appeared. The browser's clock is stopped, so no test is in a race."""

import time

import pytest
from playwright.sync_api import expect

pytestmark = [pytest.mark.drill, pytest.mark.postgresql]  # the page is the same on both databases


@pytest.fixture
def tab(open_tab):
    tab = open_tab()
    tab.page.clock.install()
    return tab


def stop_clock(tab):
    tab.settle()
    tab.page.clock.pause_at(tab.page.evaluate("Date.now() / 1000") + 2)


def until_shown(tab, selector):
    """Move the clock on until this is on screen, and then by the gap between two taps."""
    deadline = time.monotonic() + 60
    while not tab.find(selector).count():
        assert time.monotonic() < deadline, selector
        tab.page.clock.run_for(20)
    tab.page.clock.run_for(250)


def tap(tab, target):
    """Unlike a click of Playwright's, this does not wait for its target to be ready."""
    box = target.bounding_box()
    tab.page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def decisions(tab):
    """What the server has, once the page has nothing in flight."""
    tab.page.clock.resume()
    tab.settle()
    expect(tab.find("#room")).not_to_have_attribute("data-phase", "sending")
    return [decision["action"] for bet in tab.player.own_bets() for decision in bet["decisions"]]


@pytest.mark.parametrize(("first", "second"), [("insure", "hit"), ("decline", "stand")])
def test_the_answer_to_insurance_does_not_play_the_hand(casino, tab, first, second):
    anna = casino.seat("anna")
    assert anna.bet(cards="T A T 789").ok
    stop_clock(tab.launch(anna))
    tap(tab, tab.control(first))
    until_shown(tab, f'[data-phase="deciding"] [data-control="{second}"]')
    tap(tab, tab.control(second))
    assert decisions(tab) == [first]


@pytest.mark.parametrize("by", ["tap", "shortcut", "Enter", "a finger that lifts late", "a space bar that lifts late"])
def test_stand_stands_one_hand(casino, tab, by):
    anna = casino.seat("anna")
    assert anna.bet(cards="T T T 9 T T").ok and anna.decide("split").ok
    stop_clock(tab.launch(anna))
    stand, page = tab.control("stand"), tab.page
    stand.click()
    until_shown(tab, '[data-phase="deciding"] [data-mine] .hand:nth-child(2)[aria-current]')
    if by == "tap":
        tap(tab, stand)
    elif by == "shortcut":
        page.keyboard.press("s")
    elif by == "Enter":
        stand.press("Enter")
    else:
        stand.focus()
        device, key = (page.mouse, ()) if "finger" in by else (page.keyboard, (" ",))
        device.down(*key)
        page.clock.run_for(1000)
        device.up(*key)
    assert decisions(tab) == ["split", "stand"]
    tab.press("stand")
    assert tab.result() == "You win €4.00"


def test_deal_does_not_take_the_bet_back(casino, tab):
    casino.seat("bruno", "acite")
    tab.launch(casino.seat("anna", "acite")).press("chip-1000")
    stop_clock(tab)
    tap(tab, tab.control("deal"))
    until_shown(tab, '[data-phase="placed"]')
    tap(tab, tab.control("take_back"))
    assert (decisions(tab), len(tab.player.own_bets())) == ([], 1)


def test_enter_on_rebet_does_not_deal(casino, tab):
    anna = casino.seat("anna")
    round = anna.bet(cards="A 9 T").ok["round"]["id"]
    stop_clock(tab.launch(anna))
    tab.control("rebet").press("Enter")
    until_shown(tab, '[data-control="deal"]:focus')
    tab.page.keyboard.press("Enter")
    assert (decisions(tab), anna.view()["round"]["id"]) == ([], round)


def test_closing_a_panel_does_not_press_what_lay_under_it(casino, tab):
    anna = casino.seat("anna")
    assert anna.bet(cards="T 9 T T").ok
    tab.launch(anna).tool("Menu")
    stop_clock(tab)
    tap(tab, tab.control("hit"))  # on the backdrop
    until_shown(tab, "body:not(:has(dialog))")
    tap(tab, tab.control("hit"))
    assert decisions(tab) == []


def test_opening_a_panel_does_not_confirm_it(casino, tab):
    tab.launch(casino.seat("anna")).tool("Menu")
    tab.tool("Limits and breaks")
    stop_clock(tab)
    tab.tool("Take a break")
    until_shown(tab, "text=Yes, exclude me")
    tap(tab, tab.find("text=Yes, exclude me"))
    tab.page.clock.resume()
    tab.tool("Cancel")
    assert tab.player.view()["protection"]["blocked"] is None
