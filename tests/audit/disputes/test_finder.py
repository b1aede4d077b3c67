import re
from datetime import UTC, datetime
from urllib.parse import urlencode

import pytest
import time_machine

from audit.disputes.finding import search
from audit.disputes.models import Dispute
from games.models import Bet
from operators.models import Operator
from tests.rig import hands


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


def test_each_thing_that_a_complaint_holds_finds_its_rounds(night, staff):
    officer = staff("compliance")

    def found(**fields):
        page = officer.get(f"/admin/complaints/?{urlencode(fields)}").content.decode()
        return [[str(bet.id) for bet in night].index(id) for id in re.findall(r'name="bets" value="(.*?)"', page)]

    assert found(player="anna", when="last night around eleven") == [1, 2]
    assert found(when="last night around eleven") == [1, 3, 2]
    assert found(player=" ANNA@example.com ") == found(player="bērziņa anna") == [0, 1, 2]
    assert found(amount="12,50") == found(amount="-€12.5") == [1]
    assert found(amount="8") == [2]  # what it paid
    assert found(player="anna", when="tonight 8pm", written="2026-03-10") == [0]
    id = str(night[3].round_id)
    for typed in (id, f" {id.upper()} ", id.replace("-", ""), f"https://casino.example/rounds/{id}?x=1", id[:23]):
        assert found(round=typed) == [3]
    assert found(round=night[1].id) == found(round=night[1].player.transfers.filter(bet_id=night[1].id)[0].id) == [1]
    assert found(round=night[4].round_id) == []

    assert found(player="bruno", when="yesterday 9pm") == [3]
    words = officer.read("/admin/complaints/?player=bruno&when=yesterday+9pm")
    assert "No bet fits Searched Tue 10 Mar 2026, 20:00 to Tue 10 Mar 2026, 22:00" in words
    assert "the nearest in time" in words


def test_what_cannot_be_searched_is_said_beside_its_field(officer):
    for query, fault in {
        "player=": "Give at least one",
        "player=nobody": "No player has “nobody”",
        "player=a%00": "Null characters",
        "when=after+dinner": "Cannot read “dinner”",
        "amount=1.000": "is ambiguous",
        "round=xyz": "at least its first 8",
        "when=yesterday&written=0001-01-01": "between the year 2000 and today",
    }.items():
        assert fault in officer.read(f"/admin/complaints/?{query}")


def test_a_name_that_too_many_share_is_refused_and_not_searched_in_part(casino, officer, monkeypatch):
    monkeypatch.setattr(search, "MOST_NAMESAKES", 1)
    for name in ("Anna Rossi", "Anna Bianchi"):
        assert casino.put_player(name[5:], name=name).ok
    assert "Over 1 players fit “anna”" in officer.read("/admin/complaints/?player=anna")
    assert "No bet fits" in officer.read("/admin/complaints/?player=anna+rossi")


def test_ticked_rounds_open_a_case_and_more_can_join_it(night, staff):
    officer, ids = staff("compliance"), [bet.id for bet in night]
    assert "about one player" in officer.press("/admin/complaints/open/", bets=[ids[1], ids[3]])
    assert "about one player" in officer.press("/admin/complaints/open/", bets=[ids[4]], player=night[4].player_id)
    assert "Rounds 2, from 10 Mar 2026, 23:05" in officer.press("/admin/complaints/open/", bets=ids[1:3])

    details = {"complaint": "Two\r\nlines <b>", "language": "lv", "owner": officer.staff.pk, "due_on": "2026-03-20"}
    assert "Case 1 is open." in officer.press("/admin/complaints/open/", bets=ids[1:3], **details)
    case = Dispute.objects.get()
    assert (case.complaint.text, case.owner, case.rounds.count()) == ("Two\nlines <b>", officer.staff, 2)
    assert "has a case open already: Case 1" in officer.press("/admin/complaints/open/", bets=ids[:1])

    assert "This player has no round" in officer.press("/admin/complaints/add/", case=1, bets=[ids[3]])
    assert "Round 1 of 3" in officer.press("/admin/complaints/add/", case=1, bets=[ids[0]])
    assert "Changed the rounds: 1 removed" in officer.press(case, "remove-rounds", rounds=[night[2].round_id])
    assert list(case.bets) == night[:2]
    assert "Open a case" not in staff("regulator").read("/admin/complaints/?player=anna")
