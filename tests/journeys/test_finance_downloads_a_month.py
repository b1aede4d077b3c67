import csv
from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone
from openpyxl import load_workbook

from audit.reports.files import exports
from audit.reports.models import PlayDay
from audit.reports.summaries.follow import catch_up
from config.processes import COMMANDS
from tests.rig.hands import LOSE, WIN, play
from tests.rig.installation import Installation
from tests.rig.servers import wait_for

pytestmark = pytest.mark.django_db(transaction=True)

IS_PAINTED = "canvas => canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean)"


@pytest.mark.drill
def test_finance_downloads_a_month(casino, staff, web, browser, tmp_path, monkeypatch):
    last_day = timezone.now().replace(day=1, hour=12) - timedelta(days=1)
    for moment, amount, cards in [(last_day.replace(day=1), 2550, LOSE), (last_day, 1000, WIN)]:
        with time_machine.travel(moment):
            play(casino.seat("<b>x</b>"), amount, cards)
    page, faults = staff("finance").open_in(browser, web), []
    page.set_default_timeout(120_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.url.startswith(web) or faults.append(request.url))

    with Installation(tmp_path, "tests") as installation:
        installation.start(COMMANDS["worker"])
        installation.start(COMMANDS["beat"])
        wait_for(lambda: PlayDay.objects.count() == 2, seconds=240, what="the worker's summaries")

        page.goto("/admin/reports/performance/")
        page.get_by_label("From", exact=True).fill(f"{last_day:%Y-%m}-01")
        page.get_by_label("To", exact=True).fill(f"{last_day:%Y-%m-%d}")
        page.get_by_role("button", name="Show").click()
        page.wait_for_url(f"**to={last_day:%Y-%m-%d}*")
        assert "€15.50" in page.locator(".report-headline").inner_text()
        assert [canvas.evaluate(IS_PAINTED) for canvas in page.locator("canvas").all()] == [True, True]
        with page.expect_download() as month:
            page.get_by_role("button", name="Download Excel").click()
        month.value.save_as(tmp_path / month.value.suggested_filename)

        monkeypatch.setattr(exports, "MAX_ROWS_AT_ONCE", 1)
        page.locator(".report-headline a").click()
        page.wait_for_url("**/reports/bets/*")
        assert page.get_by_role("cell", name="<b>x</b>").count() == 2
        page.get_by_role("button", name="Download CSV").click()
        with page.expect_download() as bets:
            page.get_by_role("link", name="lido-bets-").click()
        bets.value.save_as(tmp_path / "bets.csv")

    book = load_workbook(tmp_path / f"lido-performance-{last_day:%Y-%m}-01-to-{last_day:%Y-%m-%d}.xlsx")
    headings, *rows = book.active.values
    revenue = headings.index("Gross gaming revenue")
    assert [(row[0].day, row[revenue]) for row in rows] == [(1, 25.5), (last_day.day, -10)]
    with (tmp_path / "bets.csv").open(encoding="utf-8-sig") as file:
        assert [bet["Gross gaming revenue"] for bet in csv.DictReader(file)] == ["-10.00", "25.50"]
    assert faults == []


@pytest.mark.drill
def test_a_busy_months_tables_fit_a_laptops_screen(casino, staff, web, browser):
    play(casino.seat("anna"), 1000, LOSE)
    catch_up(operator=casino.operator, now=timezone.now())
    PlayDay.objects.update(rounds=1_234_567, staked=12_345_678_900, returned=12_222_222_200)
    page = staff("finance").open_in(browser, web, viewport={"width": 1280, "height": 800})
    for url in ("/admin/", "/admin/reports/performance/", "/admin/reports/rtp-monitor/"):
        page.goto(url)
        assert page.locator(".office-scroll").evaluate("table => table.scrollWidth - table.clientWidth") == 0, url
