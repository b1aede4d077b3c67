from datetime import UTC, datetime

import time_machine
from django.utils import timezone

from core.events.models import Event
from games.models import LimitVersion, Table
from games.tables.changes import Limits
from games.tables.config import config_of
from games.tables.models import LimitOverride
from games.tables.overrides import announce_periods, set_override
from operators.admin.display import list_url, url_of
from operators.approvals.models import Approval
from tests.rig.casino import Casino, by_test
from tests.rig.forms import Page
from tests.rig.protection import set_limit
from tests.rig.races import at_once


def limits(least="1", greatest="500", **more):
    return {"currency": "EUR", "min_bet": least, "max_bet": greatest, "reason": "Quiet week"} | more


def span(player):
    table = player.view()["table"]
    return table["min_bet"], table["max_bet"]


def test_a_tighter_limit_binds_the_next_bet_leaves_the_open_round_and_is_an_event(casino, anna, manager):
    assert anna.bet(4000, cards="5 9 6 8").ok
    assert "The limits are saved" in manager.confirm(casino.table(), "change-limits", **limits("2,50", " € 20 "))
    assert anna.decide("double").ok["round"]["bets"][0]["staked"] == 8000
    assert anna.bet(2002).refusal == (422, "bet_above_maximum")
    assert anna.bet(248).refusal == (422, "bet_below_minimum")
    assert anna.bet(2000).ok

    event = Event.objects.filter(kind="limits.changed").latest("id")
    assert (event.actor, event.body["reason"]) == (manager.staff.actor, "Quiet week")
    assert [event.body[age]["max_bet"] for age in ("old", "new")] == [50_000, 2000]
    assert "Maximum bet €500.00 €20.00" in manager.read(event)
    assert "€1.00 to €500.00 €2.50 to €20.00 Default Mara Vella Quiet week" in manager.read(casino.table())


def test_nothing_is_saved_until_the_preview_of_those_very_values_is_confirmed(casino, anna, manager):
    preview = manager.press(casino.table(), "change-limits", **limits(greatest="100"), confirm="another")
    assert "€4,000.00 (a loss of €2,000.00) €800.00 (a loss of €400.00)" in preview
    assert span(anna) == (100, 50_000)


def test_a_raised_maximum_waits_for_a_second_person(casino, anna, manager, approve):
    assert "Sent for approval" in manager.confirm(casino.table(), "change-limits", **limits(greatest="1 000"))
    assert span(anna) == (100, 50_000)
    approve()
    assert span(anna) == (100, 100_000)
    assert "Mara Vella, approved by Karl Ozols" in manager.read(casino.table())


BAD_LIMITS = [
    ({"greatest": "1.000"}, "ambiguous"),
    ({"least": "0"}, "Must be above zero"),
    ({"least": "1.01"}, "must be a multiple of €0.02"),
    ({"least": "600"}, "is above the maximum bet"),
    ({"currency": "JPY", "least": "100,5"}, "more decimals than JPY"),
    ({"currency": "USD"}, "Select a valid choice"),
    ({"chips": "1; five"}, "is not an amount"),
    ({"player": "nobody"}, "no player with this id"),
    ({"starts_at": "2099-01-01T00:00"}, "Scheduled limits need an end"),
    ({"ends_at": "2001-01-01T00:00"}, "Must be in the future"),
    ({"reason": " "}, "is required"),
]


def test_bad_limits_are_refused_by_name(casino, manager):
    for stated, fault in BAD_LIMITS:
        answer = manager.press(casino.table(), "change-limits", **limits(**stated))
        assert fault in answer
        assert "What will change" not in answer


def test_chips_are_read_as_people_list_them(casino, anna, manager):
    for chips in ("1; 2,50; 25", "1, 2.50, 25", " 1 2,5 25", "€25, €1, €2.50,  ", "EUR 1 EUR 2.50 eur 25"):
        manager.confirm(casino.table(), "change-limits", **limits(chips=chips))
        assert anna.view()["table"]["chips"] == [100, 250, 2500]


def test_a_form_in_three_decimals_takes_back_what_it_shows(casino, manager):
    manager.confirm(casino.table(), "change-limits", **limits("0.1", "1.2340", currency="KWD"))
    form = manager.get(f"/admin/games/table/{casino.table().id}/do/change-limits/?currency=KWD").context["form"]
    manager.confirm(
        casino.table(), "change-limits", **limits(form["min_bet"].value(), form["max_bet"].value(), currency="KWD")
    )
    version = config_of(casino.table()).limits["KWD"]
    assert (version.number, version.min_bet, version.max_bet) == (3, 100, 1234)


@time_machine.travel(datetime(2027, 3, 26, 12, tzinfo=UTC), tick=False)
def test_a_weekend_is_approved_once_and_holds_to_the_second_across_a_clock_change(db, staff):
    rome = Casino("Rome", time_zone="Europe/Rome")
    manager, weekend = staff("manager", rome), {"starts_at": "2027-03-27T00:00", "ends_at": "2027-03-29T00:00"}
    manager.confirm(rome.table(), "change-limits", **limits(greatest="900", **weekend))
    staff("manager", rome).press(Approval.objects.get(), "accept")
    overlapping = limits(starts_at="2027-03-28T23:59", ends_at="2027-03-30T00:00")
    assert "It overlaps the scheduled limits" in manager.press(rome.table(), "change-limits", **overlapping)
    assert "may not exist" in manager.press(rome.table(), "change-limits", **limits(ends_at="2027-03-28T02:30"))

    for moment, greatest in [
        ("26T22:59:59", 50_000),
        ("26T23:00:00", 90_000),
        ("28T21:59:59", 90_000),
        ("28T22:00:00", 50_000),
    ]:
        with time_machine.travel(datetime.fromisoformat(f"2027-03-{moment}Z"), tick=False):
            player = rome.seat(moment, funds=100_000)
            assert rome.get("/v1/operator/tables").ok["results"][1]["slug"] == "european"
            assert rome.get("/v1/operator/tables").ok["results"][1]["limits"]["EUR"]["max_bet"] == greatest
            assert (span(player)[1], player.bet(90_000).status) == (greatest, 200 if greatest == 90_000 else 422)
            before = rome.table().revision
            announce_periods(now=timezone.now())
            assert (rome.table().revision != before) == moment.endswith("00:00")
    kinds = Event.objects.filter(subject=rome.table().id).order_by("id").values_list("kind", flat=True)
    assert list(kinds)[-3:] == ["limits.scheduled", "limits.started", "limits.ended"]


def test_a_players_own_limits_bind_that_player_alone_until_they_are_cancelled(casino, anna, manager, approve):
    ben = casino.seat("ben", funds=100_000)
    manager.confirm(casino.table(), "change-limits", **limits(greatest="800", player=" ben "))
    approve()
    assert anna.bet(80_000).refusal == (422, "bet_above_maximum")
    assert ben.bet(80_000).ok
    assert "€1.00 to €800.00" in manager.read(casino.operator.players.get(external_id="ben"))
    assert "cancelled" in manager.press(LimitOverride.objects.get().version, "cancel", reason="Left")
    assert span(ben) == (100, 50_000)


def test_a_players_own_table_limits_never_beat_a_protection_limit(casino, manager, approve):
    ben = casino.seat("ben", funds=100_000)
    assert set_limit(casino, "ben", "stake", 60_000).ok
    manager.confirm(
        casino.operator.players.get(), "player-table-limits", **limits(greatest="800"), tables=casino.table().pk
    )
    approve()
    assert ben.bet(80_000).refusal == (409, "stake_limit_reached")
    assert ben.bet(60_000).ok


def test_a_currency_is_added_and_then_takes_limits(casino, manager, approve):
    assert "not an ISO 4217" in manager.press(casino.operator, "add-currency", currency="dollars")
    manager.press(casino.operator, "add-currency", currency=" usd ")
    assert "already" in manager.press(casino.operator, "add-currency", currency="USD")
    manager.confirm(casino.table(), "change-limits", **limits(currency="USD"))
    approve()
    assert casino.seat("sam", currency="USD").bet().ok


def test_no_side_door_raises_a_maximum_without_a_second_person(casino, anna, manager, approve):
    manager.confirm(casino.table(), "change-limits", **limits(greatest="50", ends_at="2099-01-01T00:00"))
    assert span(anna) == (100, 5000)
    assert "second person must" in manager.press(
        casino.table(), "change-limits", **limits(greatest="60", player="anna")
    )
    assert "Sent for approval" in manager.press(LimitOverride.objects.get().version, "cancel", reason="Over")
    assert span(anna) == (100, 5000)
    approve()
    assert span(anna) == (100, 50_000)


def test_one_change_reaches_all_of_its_tables_or_none(casino, rival, manager):
    url, tables = f"{list_url(Table)}do/change-many/", [table.id for table in casino.operator.tables.all()]
    assert "(Live Shared Blackjack)" in manager.press(url, **limits("1.02", "90"), tables=tables)
    assert "Select a valid choice" in manager.press(url, **limits(), tables=[rival.table().id])
    assert not LimitVersion.objects.filter(number=2).exists()
    manager.confirm(url, **limits("2", "90"), tables=tables)
    assert {config_of(table).limits["EUR"].max_bet for table in casino.operator.tables.all()} == {9000}


def test_going_back_is_a_new_version_that_needs_the_same_approval(casino, anna, manager, approve):
    first = config_of(casino.table()).limits["EUR"]
    manager.confirm(casino.table(), "change-limits", **limits(greatest="50"))
    assert "Sent for approval" in manager.press(first, "restore", reason="A slip")
    approve()
    assert span(anna) == (100, 50_000)
    assert config_of(casino.table()).limits["EUR"].number == 3


def test_a_new_table_takes_bets_once_its_first_limits_are_approved(casino, manager, approve):
    manager.press(f"{list_url(Table)}do/add/", name="Salon", slug="Salon", preset="european", kind="private")
    manager.confirm(casino.table("salon"), "change-limits", **limits())
    assert not config_of(casino.table("salon")).limits
    approve()
    manager.press(casino.table("salon"), "settings", name="Salon Privé", declared_rtp="99,6 %")
    assert casino.seat("vip", "salon").bet().ok["table"]["name"] == "Salon Privé"
    assert str(casino.table("salon").declared_rtp) == "99.600"


def test_two_managers_who_add_one_table_at_once_make_it_once(transactional_db, casino, staff):
    url, table = f"{list_url(Table)}do/add/", {"name": "Salon", "slug": "salon", "preset": "acite", "kind": "shared"}
    desks = [staff("manager") for _ in range(3)]
    answers = at_once(*(lambda desk=desk: desk.post(url, table) for desk in desks))
    assert sorted(answer.status_code for answer in answers) == [200, 200, 302]


def test_a_player_id_that_looks_like_a_time_stays_text_in_its_event(casino, manager):
    casino.seat(player_id := "2026-13-45T00:00:00.000000Z")
    assert player_id in manager.read(Event.objects.get(kind="player.created"))


def test_a_review_says_which_limits_will_really_apply_to_whom_and_when(casino, anna, manager, second):
    ben, until = casino.seat("ben"), {"ends_at": "2099-01-01T00:00"}
    manager.confirm(casino.table(), "change-limits", **limits(greatest="50", **until))
    manager.confirm(casino.table(), "change-limits", **limits(greatest="20", player="ben"))
    review = manager.press(casino.table(), "change-limits", **limits(greatest="900"))
    manager.confirm(casino.table(), "change-limits", **limits(greatest="900"))
    approved = second.press(Approval.objects.get(), "accept")
    assert (span(anna), span(ben)) == ((100, 5000), (100, 2000))
    assert "the change is made" not in approved
    for words in (review, approved):
        assert "Other limits come first: the scheduled limits of €1.00 to €50.00" in words
        assert (
            "For all others, from now to 1 Jan 2099, 00:00 UTC €1.00 to €50.00 €1.00 to €50.00 (scheduled limits) "
            "For all others, from 1 Jan 2099, 00:00 UTC on €1.00 to €500.00 €1.00 to €900.00 (default limits) "
            "For the player ben, from now on €1.00 to €20.00 €1.00 to €20.00 (player limits)"
        ) in words
    assert "Other limits come first" in manager.confirm(casino.table(), "change-limits", **limits(greatest="100"))


def test_a_review_names_ten_players_with_their_own_limits_and_counts_the_rest(casino, manager):
    for number in range(12):
        casino.seat(f"vip{number}")
        player = casino.operator.players.get(external_id=f"vip{number}")
        set_override(
            table=casino.table(), currency="EUR", limits=Limits(100, 200), player=player, reason="", **by_test()
        )
    review = manager.press(casino.table(), "change-limits", **limits(greatest="100"))
    assert (review.count("For the player vip"), "who keep their player limits 2" in review) == (10, True)


def test_a_cancellation_names_its_limits_and_stays_in_the_history(casino, anna, manager, second):
    days = {"starts_at": "2099-01-03T00:00", "ends_at": "2099-01-05T00:00"}
    manager.confirm(casino.table(), "change-limits", **limits(greatest="20", player="anna", **days))
    version, dates = LimitOverride.objects.get().version, "from 3 Jan 2099, 00:00 UTC to 5 Jan 2099, 00:00 UTC"
    named = f"the player limits of €1.00 to €20.00 at European Blackjack for anna, {dates}"
    assert named in manager.read(url_of(version, "cancel"))
    request = manager.press(version, "cancel", reason="Set by mistake")
    assert f"Cancel {named}" in request and "€160.00 (a loss of €80.00) €4,000.00" in request
    second.press(Approval.objects.get(), "accept")
    who = "Mara Vella, approved by Karl Ozols"
    assert f"€1.00 to €20.00 Cancelled anna , {dates} {who} Set by mistake" in manager.read(casino.table())
    assert f"by {who}: “Set by mistake”" in manager.read(list_url(LimitVersion))


def test_a_minimum_of_25_gets_real_chips(casino, anna, manager):
    manager.confirm(casino.table(), "change-limits", **limits("25"))
    assert anna.view()["table"]["chips"] == [2500, 10_000, 50_000]


def test_each_currency_has_its_own_amounts_on_the_form(casino, manager):
    def fields(page):
        return next(form for form in page.forms if "change-limits" in form.action)

    euros = Page(manager.get(url_of(casino.table(), "change-limits")))
    assert [each.get("type") for each in fields(euros).controls if each["name"] == "currency"] == ["hidden"]
    yen = fields(Page(manager.get(next(url for url in euros.links if url.endswith("?currency=JPY"))))).filled()
    assert (yen["currency"], yen["min_bet"], yen["max_bet"]) == (["JPY"], ["100"], ["50000"])
