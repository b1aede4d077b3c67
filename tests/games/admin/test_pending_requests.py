"""Requests that wait side by side: which stand, which are superseded, and what the second person reads."""

from dataclasses import replace

import pytest
from django.utils import timezone

from core.events.models import Event
from games.admin.rules_form import form_values
from games.engine.rules import PRESETS
from games.models import Table
from games.tables.config import config_of
from operators.admin.display import list_url, url_of
from operators.approvals.deciding import expire_approvals
from operators.approvals.models import Approval
from operators.keys import issue_key, revoke_key, rotate_key
from tests.rig.casino import by_test
from tests.rig.clients import OperatorClient
from tests.rig.forms import Page
from tests.rig.office import words_of
from tests.rig.races import at_once

WEEKEND = {"starts_at": "2099-01-03T00:00", "ends_at": "2099-01-05T00:00"}
MADE = "Approved, and the change is made"


@pytest.fixture
def ask(casino, manager):
    def send(button, table=None, **fields):
        assert "Sent for approval" in manager.confirm(table or casino.table(), button, reason="Demand", **fields)
        return Approval.objects.latest("id")

    return send


@pytest.fixture
def ask_limits(ask):
    return lambda max_bet, **more: ask(
        "change-limits", **{"currency": "EUR", "min_bet": "1", "max_bet": max_bet} | more
    )


@pytest.fixture
def ask_rules(ask):
    def send(table=None, **changes):
        values = form_values(PRESETS["european"].as_json()) | changes
        return ask("change-rules", table, **{key: value for key, value in values.items() if value})

    return send


def form_to(response, ending):
    return next(form for form in Page(response).forms if form.action.endswith(ending))


def test_a_new_tables_limits_outlive_its_rules_and_show_the_exposure_under_them(
    casino, manager, second, ask_limits, ask_rules
):
    manager.press(f"{list_url(Table)}do/add/", name="Salon", slug="salon", preset="european", kind="private")
    salon = casino.table("salon")
    limits, rules = ask_limits("1000", table=salon), ask_rules(salon, seats=7, max_hands=4)
    read_earlier = form_to(second.get(url_of(limits, "accept")), "/accept/")
    assert MADE in second.press(rules, "accept")
    assert "per player None €112,000.00" in second.read(limits)
    assert "Read it again" in second.press(read_earlier.action, **read_earlier.filled())
    form = form_to(second.get(url_of(limits, "accept")), "/accept/")
    assert MADE in second.press(form.action, **form.filled())
    assert "per player None €112,000.00" in second.read(limits)
    assert config_of(casino.table("salon")).limits["EUR"].max_bet == 100_000


def test_requests_that_do_not_conflict_all_stand(casino, anna, second, ask_limits, ask_rules):
    requests = [
        ask_limits("900", **WEEKEND),
        ask_rules(max_hands=4),
        ask_limits("800"),
        ask_rules(decks=6),
        ask_limits("60000", currency="JPY", min_bet="100"),
        ask_limits("5000", player="anna"),
    ]
    assert "Pending requests" in (page := second.read(casino.table()))
    assert all(f"{each.title} Pending Mara Vella Demand" in page for each in requests)
    assert "Pending requests" not in second.read(casino.table("acite"))
    for each in requests:
        assert "Approved" in second.press(each, "accept")
    assert set(Approval.objects.values_list("status", flat=True)) == {"approved"}
    table = anna.view()["table"]
    assert (table["max_bet"], table["rules"]["max_hands"], table["rules"]["decks"]) == (500_000, 4, 6)


def test_a_superseded_request_says_by_what_and_is_submitted_again_without_retyping(
    casino, manager, second, staff, ask_limits
):
    first, newer = ask_limits("900", chips="5; 50"), ask_limits("700")
    second.press(newer, "accept")
    why = "The default EUR limits of European Blackjack were changed by Mara Vella on"
    for _ in ("before the worker ends it", "and after"):
        page = manager.read(first)
        assert "Status Superseded" in page and why in page and "They are now €1.00 to €700.00." in page
        expire_approvals(now=timezone.now())
    assert "Mara" not in Event.objects.get(kind="approval.stale").canonical
    assert "Submit again" not in staff("regulator").read(first)

    form = form_to(manager.get(url_of(first)), "/change-limits/")
    assert "Maximum bet €700.00 €900.00" in manager.press(form.action, **form.filled())
    manager.confirm(form.action, **form.filled())
    second.press(Approval.objects.get(status="pending"), "accept")
    limits = config_of(casino.table()).limits["EUR"]
    assert (limits.max_bet, limits.chips, limits.reason) == (90_000, [500, 5000], "Demand")


def test_rules_that_are_submitted_again_carry_only_what_was_requested(casino, manager, second, ask_rules):
    request = ask_rules(decks=6, even_money=False)
    second.press(ask_rules(decks=4), "accept")
    form = form_to(manager.get(url_of(request)), "/change-rules/")
    second.press(ask_rules(decks=4, max_hands=4, resplit_aces=True, hit_split_aces=False), "accept")
    approved = config_of(casino.table()).rules

    review = form_to(manager.post(form.action, form.filled()), "/change-rules/")
    assert "Sent for approval" in manager.press(review.action, **review.filled())
    assert MADE in second.press(Approval.objects.latest("id"), "accept")
    assert config_of(casino.table()).rules == replace(approved, decks=6, even_money=False)


def test_rules_that_no_longer_fit_are_submitted_again_to_a_form_that_says_why(manager, second, ask_rules):
    request = ask_rules(decks=1)
    second.press(ask_rules(seats=7), "accept")
    form = form_to(manager.get(url_of(request)), "/change-rules/")
    assert "could need more cards than the shoe holds" in manager.press(form.action, **form.filled())


def test_default_limits_that_are_submitted_again_carry_only_what_was_requested(casino, manager, second, ask_limits):
    request = ask_limits("900")
    second.press(ask_limits("700", min_bet="5", chips="5; 50"), "accept")
    form = form_to(manager.get(url_of(request)), "/change-limits/")
    manager.confirm(form.action, **form.filled())
    second.press(Approval.objects.latest("id"), "accept")
    limits = config_of(casino.table()).limits["EUR"]
    assert (limits.min_bet, limits.max_bet, limits.chips) == (500, 90_000, [500, 5000])


def test_each_conflict_is_named(casino, anna, manager, second, ask_limits, ask_rules):
    superseded = {
        "overlaps the scheduled limits of €1.00 to €900.00 at European Blackjack, from 3 Jan": ask_limits(
            "800", **WEEKEND
        ),
        "€1.02 must be a multiple of €0.10": ask_limits("800", min_bet="1.02", player="anna"),
        "set a rule that this request sets too": ask_rules(blackjack_pays="1:1"),
        "cannot be played together": ask_rules(decks=1),
        "Acīte has been retired": ask_limits("800", table=casino.table("acite")),
    }
    for each in (ask_limits("900", **WEEKEND), ask_rules(blackjack_pays="6:5", seats=7)):
        assert MADE in second.press(each, "accept")
    manager.press(casino.table("acite"), "retire", reason="Unused")
    for why, each in superseded.items():
        words = second.press(each, "accept")
        assert why in words and "Status Superseded" in words


def test_of_two_conflicting_requests_approved_at_once_one_is_made(transactional_db, casino, staff, ask_limits):
    presses = [(staff("compliance"), url_of(ask_limits(max_bet), "accept")) for max_bet in ("800", "900")]
    at_once(*(lambda desk=desk, url=url: desk.post(url) for desk, url in presses))
    assert sorted(Approval.objects.values_list("status", flat=True)) == ["approved", "stale"]
    assert config_of(casino.table()).limits["EUR"].number == 2


def test_a_rule_change_shows_the_exposure_at_the_highest_bets_that_are_allowed(anna, second, ask_limits, ask_rules):
    second.press(ask_limits("1000", player="anna"), "accept")
    request = ask_rules(seats=7, max_hands=4)
    rise = "at bets of €1,000.00 €8,000.00 (a loss of €4,000.00) €112,000.00 (a loss of €56,000.00)"
    assert rise in words_of(second.get(url_of(request, "accept")))
    assert "at bets of €500.00 €4,000.00 (a loss of €2,000.00) €56,000.00" in second.read(request)


def test_more_seats_per_player_need_a_second_person_and_fewer_do_not(casino, manager, second, ask):
    table, clocks = casino.table("live-shared"), {"betting_seconds": 10, "decision_seconds": 15, "sit_out_rounds": 3}
    manager.press(table, "settings", name=table.name, seats_per_player=7, **clocks)
    assert casino.table("live-shared").seats_per_player == 1
    request, other = ask("change-seats", table, seats=7), ask("change-seats", table, seats=5)
    assert "€4,000.00 (a loss of €2,000.00) €28,000.00 (a loss of €14,000.00)" in second.read(request)
    assert casino.table("live-shared").seats_per_player == 1
    second.press(request, "accept")
    assert casino.table("live-shared").seats_per_player == 7
    assert "seats per player of Live Shared Blackjack were changed by Mara Vella" in second.read(other)
    assert "are saved" in manager.confirm(table, "change-seats", seats=2, reason="Crowded")
    assert casino.table("live-shared").seats_per_player == 2


@pytest.mark.parametrize(
    ("change", "why"), [("remove", "no longer works for Lido"), ("change-role", "has another role")]
)
def test_a_request_expires_with_its_requesters_access(casino, manager, second, staff, ask_limits, change, why):
    request = ask_limits("900")
    second.press(manager.staff, change, role="support", reason="Left")
    for demotion in Approval.objects.filter(kind="role"):
        staff("compliance").press(demotion, "accept")
    words = second.press(request, "accept")
    assert config_of(casino.table()).limits["EUR"].max_bet == 50_000
    assert f"Mara Vella, who requested it, {why}" in words and "Status Expired" in words


def test_a_request_expires_with_a_revoked_key_and_outlives_a_rotated_one(casino, second):
    paths = []
    for label, max_bet in (("Leaked", 90_000), ("Old", 80_000)):
        client = OperatorClient(issue_key(operator=casino.operator, label=label, **by_test()))
        body = {"tables": ["european"], "currency": "EUR", "min_bet": 100, "max_bet": max_bet, "reason": "VIP"}
        request = client.call("POST", "/v1/operator/limit-changes", body, key=label).ok
        paths.append(f"/v1/operator/limit-changes/{request['id']}")
    revoke_key(key=casino.operator.keys.get(label="Leaked"), **by_test())
    rotate_key(key=casino.operator.keys.get(label="Old"), overlap_hours=0, **by_test())
    for each in Approval.objects.order_by("id"):
        second.press(each, "accept")
    assert [casino.get(path).ok["status"] for path in paths] == ["stale", "approved"]
