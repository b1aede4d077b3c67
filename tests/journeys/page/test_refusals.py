"""What a player is told when they cannot bet, or cannot set a limit."""

from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from config.demo.casino import open_demo
from games.tables.changes import change_limits
from tests.rig.casino import Casino, by_test
from wallets.protection.exclusions import exclude

pytestmark = [pytest.mark.drill, pytest.mark.postgresql]  # the page is the same on both databases

SILENT_STREAM = """{
  const real = fetch, heartbeat = new TextEncoder().encode(":\\n\\n");
  const start = (stream) => (window.isListening = setInterval(() => stream.enqueue(heartbeat), 500));
  window.fetch = async (url, options) =>
    url.endsWith("/stream") ? new Response(new ReadableStream({ start })) : real(url, options);
}"""


def launch_with_protection(tab, player, changes):
    """Each view's `protection` is overlaid with what `changes` then holds. The stream works, and brings no view."""

    def overlay(route):
        view = route.fetch().json()
        route.fulfill(json=view | {"protection": view["protection"] | changes})

    tab.page.add_init_script(SILENT_STREAM)
    tab.page.route("**/v1/play/table", overlay)
    tab.page.goto(player.launch_url)
    tab.page.wait_for_function("() => window.isListening")
    tab.look_again()
    expect(tab.find("#balance")).to_be_visible()
    return tab


def test_no_code_or_detail_of_a_refused_bet_is_shown(casino, open_tab):
    tab = open_tab().launch(casino.seat("anna"))
    tab.press("chip-1000")
    for code, words in {
        "playing_elsewhere": "You can play at only one table at a time. Finish your round at the other table first.",
        "code_of_a_later_release": "That could not be done. Please try again.",
    }.items():
        problem = {"status": 409, "code": code, "detail": "bets: For developers."}
        tab.page.route("**/v1/play/bets", lambda route, _, body=problem: route.fulfill(status=409, json=body))
        tab.press("deal")
        expect(tab.find(".notice")).to_have_text(words)
    tab.allow_errors("409")


def test_a_limit_out_of_range_is_explained(casino, open_tab):
    tab = open_tab().launch(casino.seat("anna"))
    tab.tool("Menu")
    tab.tool("Limits and breaks")
    tab.page.get_by_role("combobox").first.select_option("time")
    for typed, answer in (("44641", "from 1 to 44640 (31 days)"), ("44640", "Time: 31 days per day")):
        tab.page.get_by_label("Minutes").fill(typed)
        tab.tool("Save")
        expect(tab.find("dialog").last).to_contain_text(answer)


def test_an_exclusion_is_listed_with_the_limits_and_explained_in_the_lobby(web, open_tab):
    demo, tab = open_demo(now=timezone.now()), open_tab(timezone_id="UTC")
    tab.page.goto(web)
    tab.tool("Play European Blackjack")
    tab.reaches("betting")
    exclude(player=demo.players.get(), source="player", until=datetime(2099, 1, 7, 20, 13, 29, 582, UTC), **by_test())
    expect(tab.find("#prompt")).to_contain_text("You are excluded from play.")
    tab.tool("Menu")
    tab.tool("Limits and breaks")
    expect(tab.find(".limit")).to_have_text("You are excluded from play. You can play again from 7 Jan 2099, 20:13:29.")
    expect(tab.find("dialog").last).not_to_contain_text("You have no limits")

    tab.page.goto(web)
    tab.tool("Play European Blackjack")
    expect(tab.find(".refusal")).to_contain_text("You are excluded from play until 7 Jan 2099, ")
    tab.allow_errors("403")


def test_play_resumes_by_itself_when_waiting_winnings_are_paid(casino, open_tab):
    changes = {"blocked": {"code": "winnings_unpaid", "until": None}}
    tab = launch_with_protection(open_tab(), casino.seat("anna"), changes)
    expect(tab.find("#prompt")).to_contain_text("Nothing is lost, and play resumes by itself.")
    changes.clear()
    expect(tab.control("deal")).to_be_visible()


def test_a_player_who_needs_a_limit_in_this_currency_is_led_to_the_form(casino, open_tab):
    changes = {"blocked": {"code": "currency_limit_needed", "until": None}}
    tab = launch_with_protection(open_tab(), casino.seat("anna"), changes)
    expect(tab.find("#prompt")).to_contain_text("You have a limit in another currency.")
    assert tab.faults() == []
    tab.press("limits")
    expect(tab.find("dialog")).to_contain_text("Set one on wagering or losses in EUR too")
    changes.clear()
    tab.page.get_by_label("Amount (EUR)").fill("50")
    tab.tool("Save")
    tab.tool("Close")
    expect(tab.control("deal")).to_be_visible()


def test_time_played_counts_from_the_start_of_continuous_play(web, open_tab):
    changes = {"playing_since": (timezone.now() - timedelta(hours=3)).isoformat()}
    tab = launch_with_protection(open_tab(), Casino("Brighton", ["EUR"], jurisdiction="uk").seat("anna"), changes)
    assert tab.find("#elapsed").inner_text().startswith("3:0")


def test_chips_the_slip_and_rebet_follow_a_maximum_that_falls_to_the_minimum(casino, open_tab):
    anna = casino.seat("anna")
    assert anna.bet(1000, cards="A 9 T").ok
    tab = open_tab().launch(anna)
    tab.press("chip-2500")
    change_limits(table=casino.table(), currency="EUR", min_bet=200, max_bet=200, chips=[100, 200], **by_test())
    expect(tab.find(".notice")).to_have_text(
        ["The limits have changed: each bet is now €2.00.", "Your chips were lowered to the new maximum."]
    )
    expect(tab.find("#bet")).to_have_text("€2.00")
    expect(tab.find("#dock .token")).to_have_accessible_name("Add €2")
    tab.press("clear", "rebet")
    with tab.page.expect_response("**/v1/play/bets"):
        tab.press("deal")
    assert anna.own_bets()[0]["amount"] == 200
