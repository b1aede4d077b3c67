import pytest
from playwright.sync_api import expect

from tests.rig.office import PASSWORD

pytestmark = pytest.mark.drill

expect.set_options(timeout=60_000)


def test_a_manager_raises_a_limit_a_second_person_approves_and_the_next_bet_obeys(web, browser, casino, staff):
    anna = casino.seat("anna", funds=200_000)
    manager = browser.new_context(base_url=web).new_page()
    manager.goto("/admin/games/table/")
    manager.get_by_label("Email or login").fill(staff("manager").staff.email)
    manager.get_by_label("Password").fill(PASSWORD)
    manager.get_by_role("button", name="Log in").click()
    manager.get_by_role("link", name="European Blackjack").click()
    manager.get_by_role("link", name="Change limits").click()
    manager.get_by_label("Maximum bet").fill("1 000,00")
    manager.get_by_label("Reason").fill("High rollers this month")
    manager.get_by_role("button", name="Review").click()
    expect(manager.locator("#preview")).to_contain_text("€8,000.00")
    manager.get_by_role("button", name="Confirm").click()
    expect(manager.get_by_text("somebody else must approve it")).to_be_visible()
    expect(manager.get_by_role("link", name="Approve", exact=True)).to_have_count(0)
    assert anna.bet(100_000).refusal == (422, "bet_above_maximum")

    phone = staff("compliance").open_in(browser, web, viewport={"width": 390, "height": 844})
    phone.goto(manager.url)
    phone.get_by_role("link", name="Approve", exact=True).click()
    expect(phone.get_by_role("row").filter(has_text="Maximum bet")).to_contain_text("€1,000.00")
    phone.get_by_role("button", name="Approve").click()
    expect(phone.get_by_text("Approved, and the change is made.")).to_be_visible()

    assert anna.bet(100_002).refusal == (422, "bet_above_maximum")
    assert anna.bet(100_000).ok
