"""The reports come from bets and summaries. Here the same figures are taken from the ledger's entries alone."""

from collections import Counter
from random import Random
from zoneinfo import ZoneInfo

from audit.reports.kinds.liability import COLUMN_OF_KIND
from games.models import Bet, Round
from games.play.interventions import void_round
from tests.rig.casino import by_test
from tests.rig.hands import LOSE, play
from wallets.adjustments import adjust_balance, correct_bet
from wallets.models import Adjustment, Entry, Transfer

# Just inside both ends of the 23-hour day and of the 25-hour day in Rome, and just outside them.
MOMENTS = [
    *("2026-03-28 22:59:59Z", "2026-03-28 23:00Z", "2026-03-29 21:59:59Z", "2026-03-29 22:00Z"),
    *("2026-10-24 21:59:59Z", "2026-10-24 22:00Z", "2026-10-25 22:59:59Z", "2026-10-25 23:00Z"),
]


def ledger(account, *kinds):
    """By (day in Rome, currency)."""
    sums = Counter()
    entries = Entry.objects.filter(account=account, player__is_test=False)
    for entry in entries.filter(transfer__kind__in=kinds) if kinds else entries:
        sums[entry.created_at.astimezone(ZoneInfo("Europe/Rome")).date().isoformat(), entry.currency] += entry.amount
    return {key: total for key, total in sums.items() if total}


def reported(rows, column, sign=1):
    return {(row["from"], row["currency"]): sign * row[column] for row in rows if row[column]}


def until(sums, row):
    return sum(total for (day, currency), total in sums.items() if day <= row["to"] and currency == row["currency"])


def play_a_year(casino, at):
    random = Random(7)
    assert casino.put_player("qa", test=True).ok
    for moment in MOMENTS:
        at(moment)
        for name, currency in [("anna", "EUR"), ("kenji", "JPY"), ("noor", "KWD"), ("qa", "EUR")]:
            player = casino.seat(name, currency=currency)
            assert player.bet(random.randrange(100, 1000, 2)).ok
            player.finish(random.choice)

    at("2026-11-01 22:59:50Z")
    bruno, carla = casino.seat("bruno"), casino.seat("carla", currency="JPY")
    assert bruno.bet(600, cards=LOSE).ok
    assert carla.bet(800, cards=LOSE).ok
    at("2026-11-01 23:00:10Z")
    bruno.finish()
    void_round(round=Round.objects.get(ended_at=None), reason="Stuck", **by_test())

    at("2026-11-05 12:00Z")
    lost = Bet.objects.get(player__external_id="bruno")
    correct_bet(player=lost.player, bet_id=lost.id, kind=Adjustment.Kind.VOID, reason="Complaint", **by_test())
    adjust_balance(player=lost.player, amount=-50, currency="EUR", reason="Paid twice", **by_test())
    assert casino.withdraw("noor", 1234, "KWD").ok
    assert casino.seat("dora").bet(300, cards=LOSE).ok


def test_totals_equal_the_ledger_across_clock_changes_midnight_a_later_void_and_three_currencies(casino, at, report):
    play_a_year(casino, at)
    days = report(period="day")
    assert reported(days, "revenue") == ledger("house")
    assert reported(days, "staked", -1) == ledger("held", "payout")
    assert reported(days, "returned") == ledger("player", "payout")
    assert reported(days, "void_stakes") == ledger("player", "refund") == {("2026-11-02", "JPY"): 800}
    assert reported(days, "adjusted") == {("2026-11-05", "EUR"): 600}
    assert [row["held"] for row in days] == [until(ledger("held"), row) for row in days]

    euros = {row["from"][5:]: (row["rounds"], row["held"]) for row in days if row["currency"] == "EUR"}
    assert [euros[day][0] for day in ("03-28", "03-29", "03-30", "10-24", "10-25", "10-26")] == [1, 2, 1, 1, 2, 1]
    assert (euros["11-01"], euros["11-02"], euros["11-05"]) == ((0, 600), (1, 0), (0, 300))

    for period in ("day", "month", "range"):
        rows = report("liability", first="2026-03-29", period=period)
        assert [row["closing"] for row in rows] == [until(ledger("player"), row) for row in rows]
        assert [row["owed"] - row["closing"] for row in rows] == [until(ledger("held"), row) for row in rows]
    owed = report("liability", period="day")
    assert reported(owed, "deposits", -1) == ledger("clearing", "deposit")
    assert reported(owed, "withdrawals", -1) == ledger("clearing", "withdrawal")
    assert reported(owed, "adjustments", -1) == ledger("adjustments") == {("2026-11-05", "EUR"): -550}

    for day in days:
        bets = report("bets", first=day["from"], last=day["to"], currency=day["currency"])
        for column in ("staked", "returned", "revenue", "insurance_staked", "void_stakes"):
            assert sum(bet[column] for bet in bets) == day[column], (day, column)


def test_a_quiet_day_still_says_what_is_owed(anna, report):
    (row,) = report("liability", first="2026-07-01", last="2026-07-01")
    assert (row["opening"], row["play"], row["owed"]) == (10_000, 0, 10_000)


def test_a_balance_leaves_liability_when_its_account_is_marked_as_a_test_and_comes_back(
    casino, anna, at, report, staff
):
    def mark(test):
        assert casino.put_player("anna", test=test, reason="QA").status == 202
        staff("finance").press(casino.operator.approvals.get(status="pending"), "accept")

    play(anna, 400, LOSE)
    at("2026-03-02 12:00Z")
    mark(True)
    assert casino.deposit("anna", 5000).ok
    at("2026-03-03 12:00Z")
    mark(False)
    rows = report("liability", period="day")
    assert [(row["deposits"], row["reclassified"], row["owed"]) for row in rows] == [
        (10_000, 0, 9600),
        (0, -9600, 0),
        (0, 14_600, 14_600),
    ]


def test_every_kind_of_transfer_has_its_column_in_liability():
    assert set(Transfer.Kind) <= set(COLUMN_OF_KIND)
