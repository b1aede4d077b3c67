import html
import re
from datetime import UTC, datetime
from urllib.parse import urlencode

import pytest
import time_machine
from django.urls import reverse

from audit.disputes import search
from audit.disputes.models import Dispute
from games.models import Bet
from operators.admin.display import list_url
from operators.models import Operator
from tests.rig import hands
from wallets.models import Player


@pytest.fixture
def night(casino, rival):
    """In Riga, Anna loses at 20:00 and 23:05 and wins at 23:40. Bruno, and the rival's Anna, lose at 23:05."""
    Operator.objects.update(time_zone="Europe/Riga")
    plays = [(casino, "anna", 18, 0, 200), (casino, "anna", 21, 5, 1250), (casino, "anna", 21, 40, 400)]
    plays += [(casino, "bruno", 21, 5, 600), (rival, "anna", 21, 5, 1250)]
    bets = []
    for place, name, hour, minute, amount in plays:
        with time_machine.travel(datetime(2026, 3, 10, hour, minute, len(bets), tzinfo=UTC), tick=False):
            view = hands.play(place.seat(name), amount, hands.WIN if amount == 400 else hands.LOSE)
        bets.append(Bet.objects.get(round=view["round"]["id"]))
    assert casino.put_player("anna", name="Anna Bērziņa", email="Anna@example.com").ok
    with time_machine.travel(datetime(2026, 3, 11, 8, tzinfo=UTC)):
        yield bets


@pytest.fixture
def found(night, staff):
    """The places in `night` of the bets that the finder lists."""
    officer = staff("compliance")

    def find(**fields):
        page = officer.get(finder(**fields)).content.decode()
        return [[str(bet.id) for bet in night].index(id) for id in re.findall(r'name="bets" value="(.*?)"', page)]

    return find


def finder(**fields):
    return f"{reverse('admin:find_round')}?{urlencode(fields)}"


def test_each_thing_that_a_complaint_holds_finds_its_rounds(night, found):
    assert found(player=" ANNA@example.com ") == found(player="bērziņa anna") == [0, 1, 2]
    assert found(amount="12,50") == found(amount="-€12.5") == [1]
    assert found(amount="8") == [2]  # what it paid
    id = str(night[3].round_id)
    for typed in (id, f" {id.upper()} ", id.replace("-", ""), f"https://casino.example/rounds/{id}?x=1", id[:23]):
        assert found(round=typed) == [3]
    assert found(round=night[1].id) == found(round=night[1].player.transfers.filter(bet_id=night[1].id)[0].id) == [1]
    assert found(round=night[4].round_id) == []


def test_from_and_until_mean_what_they_say(found, staff):
    day = "2026-03-10"
    assert found(player="anna", from_day=day, from_time="20:01") == [1, 2]  # "after 8pm" has no end
    assert found(player="anna", until_day=day, until_time="23:05") == [0, 1]
    assert found(from_day=day, until_day=day) == [0, 1, 3, 2]
    assert found(from_day=day, from_time="23:00", until_time="23:30") == [1, 3]
    assert found(from_day=day, from_time="23:30", until_time="01:00") == [2]

    words = staff("support").read(finder(player="bruno", from_day=day, from_time="20:00", until_time="22:00"))
    assert "No bet fits Searched from Tue 10 Mar 2026, 20:00 until Tue 10 Mar 2026, 22:00" in words
    assert "the nearest in time" in words and "Replay" in words


def test_too_many_bets_are_cut_at_the_far_end_from_the_stated_time(found, monkeypatch):
    monkeypatch.setattr(search, "MAX_ROUNDS", 2)
    assert (found(player="anna", from_day="2026-03-10"), found(player="anna")) == ([0, 1], [1, 2])


def test_an_hour_that_the_clocks_repeat_is_searched_both_times(casino, staff):
    Operator.objects.update(time_zone="Europe/Riga")
    for hour in (0, 1):  # 03:30 in Riga, twice
        with time_machine.travel(datetime(2025, 10, 26, hour, 30, tzinfo=UTC)):
            hands.play(casino.seat(f"owl-{hour}"))
    assert "2 bets fit" in staff("support").read(finder(from_day="2025-10-26", from_time="03:15", until_time="03:45"))


def test_what_cannot_be_searched_is_said_beside_its_field(officer):
    for query, fault in {
        "player=": "Give at least one",
        "player=nobody": "No player has “nobody”",
        "player=a%00": "Null characters",
        "from_time=20:00": "Give the day too",
        "until_time=20:00": "Give the day too",
        "from_day=2026-03-10&until_day=2026-03-09": "Must not be before the start",
        "from_day=0001-01-01": "greater than or equal to",
        "until_day=9999-12-31": "less than or equal to",
        "amount=1.000": "is ambiguous",
        "round=xyz": "at least its first 8",
    }.items():
        assert fault in officer.read(f"{reverse('admin:find_round')}?{query}"), query


def test_namesakes_are_offered_as_a_choice_that_keeps_the_search(casino, night, found, staff):
    officer = staff("support")
    assert casino.put_player("bruno", name="Bruno Bērziņa", email="bruno@example.com").ok
    assert found(player="Bērziņa") == [0, 1, 3, 2]
    page = officer.get(finder(player="Bērziņa", amount="6")).text
    assert "Several players fit" in page and "bruno@example.com" in page
    chosen = html.unescape(re.search(r'href="([^"]*player=bruno[^"]*)"', page)[1])
    assert "amount=6" in chosen and "1 bet fits" in officer.read(chosen) and "Several" not in officer.read(chosen)


@pytest.mark.parametrize(
    "typed", ["Bērziņa", "BĒRZIŅA", "berzina", "Berzina, Łucja", "lucja", "BRUNO@example.com", "BRUNO"]
)
def test_a_player_is_found_by_surname_in_any_dispute_and_without_accents(casino, staff, typed):
    assert casino.put_player("bruno", name="Łucja Bērziņa", email="bruno@example.com").ok
    assert casino.put_player("carl", name="Carl Berg").ok
    officer = staff("support")
    listed = officer.read(f"{list_url(Player)}?{urlencode({'q': typed})}")
    assert "Łucja Bērziņa" in listed and "Carl Berg" not in listed
    assert "No player" not in officer.read(finder(player=typed))
    assert "No player" in officer.read(finder(player=f"{typed}x"))


def test_no_dispute_is_opened_with_no_round_ticked(night, staff):
    officer = staff("compliance")
    fields = {"complaint": "Unfair.", "language": "en", "received_on": "2026-03-11", "due_on": "2026-03-20"}
    page = officer.press(reverse("admin:open_dispute"), player=night[0].player_id, **fields)
    assert not Dispute.objects.exists() and "Tick at least one round" in page


def test_ticked_rounds_open_a_dispute_and_more_can_join_it(night, staff):
    officer, ids = staff("compliance"), [bet.id for bet in night]
    assert "about one player" in officer.press(reverse("admin:open_dispute"), bets=[ids[1], ids[3]])
    assert "Tick at least one round" in officer.press(reverse("admin:open_dispute"), bets=[ids[4]])
    assert "Rounds 2, from 10 Mar 2026, 23:05" in officer.press(reverse("admin:open_dispute"), bets=ids[1:3])

    details = {
        "complaint": "Two\r\nlines <b>",
        "language": "lv",
        "owner": officer.staff.pk,
        "received_on": "2026-03-11",
    }
    assert "Dispute 1 is open." in officer.press(reverse("admin:open_dispute"), bets=ids[1:3], **details)
    dispute = Dispute.objects.get()
    assert (dispute.complaint.text, dispute.owner, dispute.rounds.count()) == ("Two\nlines <b>", officer.staff, 2)
    assert "has a dispute open already: Dispute 1" in officer.press(reverse("admin:open_dispute"), bets=ids[:1])

    assert "This player has no round" in officer.press(reverse("admin:add_rounds"), dispute=1, bets=[ids[3]])
    assert "Round 1 of 3" in officer.press(reverse("admin:add_rounds"), dispute=1, bets=[ids[0]])
    assert "Dispute's rounds changed: 1 removed" in officer.press(dispute, "remove-rounds", rounds=[night[2].round_id])
    assert list(dispute.bets) == night[:2]
    assert "Open a dispute" not in staff("regulator").read(finder(player="anna"))
