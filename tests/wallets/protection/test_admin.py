from datetime import timedelta
from zoneinfo import ZoneInfo

from django.utils import timezone

from games.suspensions.models import Suspension
from games.suspensions.suspending import suspend_play
from operators.admin.display import list_url, url_of
from tests.rig.casino import by_test
from tests.rig.protection import bodies
from wallets.protection.models import Exclusion, Limit

LOSS = {"source": "operator", "kind": "loss", "period": "week", "currency": "EUR", "reason": "Affordability"}


def test_staff_tighten_and_loosen_a_player_s_limit(casino, rival, anna, staff):
    player, support = casino.operator.players.get(), staff("support")
    assert "Either give it" in support.press(player, "limit-player", **LOSS)
    assert "Weekly loss limit Operator €12.50 €12.50" in support.press(player, "limit-player", **LOSS, amount="12,50")
    assert "This increases or removes the limit" in support.press(player, "limit-player", **LOSS, remove="on")
    assert anna.view()["protection"]["most_stake"] == 1250
    assert "€12.50 No limit from" in support.read(list_url(Limit, q="anna"))
    assert "€12.50" not in staff("manager", rival).read(list_url(Limit))


def test_only_a_manager_or_compliance_limits_every_player(anna, staff):
    url, fields = f"{list_url(Limit)}do/set-for-all/", LOSS | {"source": "jurisdiction", "kind": "time", "minutes": 90}
    assert staff("support").post(url, fields).status_code == 403
    assert "Every player Jurisdiction 1 h 30 min" in staff("compliance").press(url, **fields)
    assert anna.view()["protection"]["limits"][0]["amount"] == 5400


def test_an_exclusion_is_confirmed_and_compliance_lifts_it(casino, anna, staff):
    player, support = casino.operator.players.get(), staff("support")
    fields = {"source": "operator", "reason": "Signs of harm"}
    assert "will be excluded with no end" in support.press(player, "exclude-player", **fields)
    assert not Exclusion.objects.exists()
    assert "Excluded by the operator" in support.confirm(player, "exclude-player", **fields)
    assert "anna Operator In force" in support.read(list_url(Exclusion, q="anna"))
    assert support.post(url_of(player, "lift"), {"reason": "Reviewed"}).status_code == 403
    staff("compliance").press(player, "lift", reason="Reviewed")
    assert Exclusion.objects.get().ends_at and anna.bet().refusal == (403, "player_excluded")


def test_a_minimum_rtp_above_a_table_s_suspends_that_table(casino, anna, staff):
    fields = {"session_cap_currency": "EUR", "round_seconds": 0, "allows_autoplay": "on", "reason": "A new decree"}
    page = staff("compliance").press(casino.operator, "edit-profile", min_rtp="99,9 %", **fields)
    assert "Minimum RTP, percent 99.90" in page
    assert bodies("profile.changed")[0]["new"] == {"least_rtp": "99.90", "celebrates_small_returns": False}
    assert anna.bet().refusal == (409, "play_stopped")


def test_a_suspension_is_listed_and_ended(casino, anna, staff):
    stop = suspend_play(operator=casino.operator, table=casino.table(), reason="Under review", **by_test())
    manager = staff("manager")
    assert "In force Under review" in manager.read(list_url(Suspension))
    assert "Ended" in manager.press(stop, "resume", reason="Cleared")
    assert anna.bet().ok


def test_an_exclusions_review_gives_its_last_date(casino, anna, staff):
    last = timezone.localdate(timezone.now() + timedelta(days=180), ZoneInfo(casino.operator.time_zone))
    words = staff("support").press(
        casino.operator.players.get(), "exclude-player", source="player", days=180, reason="x"
    )
    assert f"will be excluded for 180 days, until {last.day} {last:%b %Y}." in words
