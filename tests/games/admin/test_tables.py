from django.utils import timezone

from games.models import Table
from games.odds.review import review_tables
from operators.admin.display import list_url, url_of
from operators.alerts.raising import raise_alert
from tests.rig.forms import Page
from tests.rig.hands import WIN, play
from tests.rig.races import at_once

ADD = f"{list_url(Table)}do/add/"


def test_a_retired_table_finishes_its_round_takes_no_more_and_keeps_its_history(casino, anna, manager):
    play(anna, 1000, WIN)
    assert anna.bet(cards="T 9 6 8").ok
    raise_alert(operator=casino.operator, key=f"advantage:{casino.table().id}:0", title="Beaten", now=timezone.now())
    assert "Status Retired" in manager.press(casino.table(), "retire", reason="Replaced")
    assert anna.finish()["round"]["status"] == "settled"
    assert anna.bet().refusal[1] == "play_stopped"
    session = {"player_id": "anna", "table": "european", "currency": "EUR"}
    assert casino.call("POST", "/v1/operator/sessions", session).refusal == (409, "table_retired")
    assert [each["slug"] for each in casino.get("/v1/operator/tables").ok["results"]] == ["live-shared", "acite"]
    assert casino.get("/v1/operator/reports/performance?table=european").ok["results"][0]["rounds"] == 2
    assert "no longer possible" in manager.read(url_of(casino.table(), "change-limits"))
    review_tables(now=timezone.now())
    assert not casino.operator.alerts.filter(resolved_at=None).exists()

    manager.press(casino.table(), "reopen", reason="A slip")
    assert anna.bet().ok


def test_two_tables_cannot_share_a_name(casino, rival, manager):
    taken = "The table 'european' has this name"
    assert taken in manager.press(ADD, name=" european  BLACKJACK", slug="two", preset="european", kind="private")
    manager.press(ADD, name="Salon", slug="two", preset="european", kind="private")
    assert taken in manager.press(casino.table("two"), "settings", name="European Blackjack", seats_per_player=7)
    assert casino.table("two").name == "Salon"


def test_tables_that_share_a_name_already_can_still_be_changed(casino, manager):
    Table.objects.update(name="Blackjack")
    assert "are saved" in manager.press(casino.table(), "settings", name="Blackjack", declared_rtp="99")


def test_two_managers_who_give_one_name_at_once_give_it_once(transactional_db, casino, staff):
    forms = [{"name": "Salon", "slug": f"salon-{number}", "preset": "acite", "kind": "shared"} for number in range(3)]
    at_once(*(lambda desk=desk, form=form: desk.post(ADD, form) for form in forms for desk in [staff("manager")]))
    assert Table.objects.filter(name="Salon").count() == 1


def test_a_preset_opens_as_its_own_type_with_no_declared_rtp(casino, manager):
    form = next(each for each in Page(manager.get(ADD)).forms if each.action.endswith("/add/"))
    for preset in ("live-shared", "european"):
        manager.press(ADD, **form.filled() | {"name": preset, "slug": f"new-{preset}", "preset": preset})
    assert [casino.table(slug).kind for slug in ("new-live-shared", "new-european")] == ["shared", "private"]
    assert casino.table("new-european").declared_rtp is None
