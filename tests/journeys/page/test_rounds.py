"""Whole rounds at each preset. Cards come in the order: player, dealer's up card, player, hole card, draws."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.postgresql  # the page is the same on both databases


def test_european_on_a_desktop_split_with_a_reload_in_mid_hand(casino, open_tab):
    tab = open_tab("desktop", reduced_motion="no-preference").launch(casino.seat("anna"))
    tab.deal("T T T 9 T T")
    assert tab.offers() == ["double", "split", "hit", "stand"]
    tab.press("split")
    expect(tab.find("[data-mine] .total")).to_have_text(["20", "10"])
    tab.reaches("deciding")
    cards = tab.cards()

    tab.page.reload()
    assert tab.offers() == ["double", "hit", "stand"]
    assert (tab.cards(), tab.own("stake")) == (cards, ["€10", "€10"])
    assert tab.faults() == []
    tab.press("stand")
    expect(tab.find("[data-mine] .hand").nth(1)).to_have_attribute("aria-current", "true")
    tab.press("stand")
    assert (tab.result(), tab.own("verdict")) == ("You win €40.00", ["Win €20.00"] * 2)
    assert (tab.find("#balance").inner_text(), casino.balance("anna")) == ("€120.00", 12_000)


def test_european_on_a_phone_insurance_in_italian(casino, open_tab):
    tab = open_tab().launch(casino.seat("anna", language="it"))
    tab.deal("A A 6 T")
    assert (tab.offers(), tab.own("total")) == (["insure", "decline"], ["7 / 17"])
    expect(tab.control("insure")).to_have_text("Assicurazione costa 5,00 €")
    assert tab.faults() == []
    tab.press("insure")
    assert tab.result() == "Ricevi 15,00\u00a0€"
    expect(tab.find("[data-insurance=won]")).to_be_visible()
    assert casino.balance("anna") == 10_000


def test_acite_on_a_desktop_a_double_whose_result_waits_for_the_dealer(casino, open_tab):
    tab = open_tab("desktop").launch(casino.seat("anna", "acite"))
    tab.deal("T T 2345 6 2345 T")
    assert tab.offers() == ["surrender", "double", "hit", "stand"]
    tab.page.evaluate("""() => {
        const text = (selector) => document.querySelector(selector)?.textContent ?? "";
        window.seen = new Set();
        new MutationObserver(() => seen.add([text(".dealer .total"), text("#balance"), text(".banner")].join("|")))
            .observe(document.body, { subtree: true, childList: true });
    }""")
    tab.press("double")
    assert (tab.result(), tab.own("stake")) == ("You win €40.00", ["€20"])
    seen = tab.page.evaluate("[...seen]")
    assert seen[-4:] == ["10|€80.00|", "16|€80.00|", "26|€80.00|", "26|€120.00|You win €40.00"]
    assert tab.faults() == []


def test_acite_on_a_phone_a_timeout_in_latvian(casino, open_tab, wait):
    tab = open_tab().launch(casino.seat("anna", "acite", language="lv"))
    tab.deal("T 9 T T")
    tab.reaches("deciding")
    expect(tab.find(".clock")).to_be_visible()
    assert tab.faults() == []
    # No worker runs. The page is shown a last second, and must then ask the server by itself.
    wait(599)
    tab.look_again()
    expect(tab.find(".clock")).to_have_text("0")
    wait(2)
    assert tab.result() == "Jūs laimējāt 20,00\u00a0€"
    expect(tab.find("#narration")).to_contain_text("Jūs laimējāt")
    assert tab.notices() == ["Laiks beidzās. Serveris izvēlējās jūsu vietā: Pietiek."]


def test_live_shared_two_browsers_on_one_seat_split_and_fold(casino, open_tab):
    anna = open_tab("desktop").launch(casino.seat("anna", "live-shared"))
    bruno = open_tab("phone").launch(casino.seat("bruno", "live-shared"))
    seed = anna.deal(".")
    anna.reaches("placed")
    expect(bruno.find('[data-seat="4"] .spot')).to_have_accessible_name("Seat 4, 1 other player")
    bruno.deal("A T A 789 9T 9T", sent_before=[seed])

    assert anna.offers() == bruno.offers() == ["chart", "split", "fold"]
    expect(bruno.control("fold")).to_have_text("Fold €8.00 back")
    bruno.press("chart")
    expect(bruno.find(".chart tr:has([aria-current]) th")).to_have_text("A–A")
    assert bruno.faults() == []
    bruno.tool("Close")
    bruno.press("fold")
    expect(anna.find('[data-seat="4"] .tag')).to_have_text("Fold 1")
    anna.press("split")

    assert (anna.result(), bruno.result()) == ("You win €40.00", "€8.00 returned")
    assert (casino.balance("anna"), casino.balance("bruno")) == (12_000, 9800)
    assert anna.faults() == bruno.faults() == []


def test_a_round_by_keyboard_alone_is_narrated(casino, open_tab):
    tab = open_tab("sideways").launch(casino.seat("anna"))
    tab.next_cards("T 9 T T")
    tab.keys("2", "2", "1", "Backspace", "b")
    tab.reaches("deciding")
    said = tab.find("#narration p").last.text_content()
    assert all(part in said for part in ("Your hand: ", "total 20", "Dealer: nine of", "face-down", "Hit, Stand"))
    assert tab.faults() == []
    tab.keys("s")
    expect(tab.find("#narration p").last).to_contain_text("You win €20.00. Balance: €110.00.")

    tab.keys("r")
    expect(tab.control("deal")).to_be_focused()
    assert (tab.find("#bet").inner_text(), tab.cards()) == ("€10.00", [])


def test_chips_keep_within_the_balance_follow_a_taken_seat_and_can_be_taken_back(casino, open_tab):
    tab = open_tab().launch(casino.seat("anna", "acite"))
    bruno, _ = casino.seat("bruno", "acite"), casino.seat("carla", "acite")
    tab.press("chip-2500", "chip-10000")
    assert tab.notices() == ["Your balance is too low for that."]
    tab.find('[data-seat="6"] .spot').click()
    tab.press("chip-500")
    assert bruno.bet(seat=4).ok
    expect(tab.find('[data-seat="4"] .spot')).to_be_disabled()
    tab.press("deal")
    tab.reaches("placed")
    assert [(bet["seat"], bet["amount"]) for bet in tab.player.own_bets()] == [(1, 2500), (6, 500)]
    tab.press("take_back")
    expect(tab.find("#balance")).to_have_text("€100.00")
    assert tab.player.own_bets() == []
