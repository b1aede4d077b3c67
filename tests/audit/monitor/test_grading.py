import random

import pytest
from django.db import transaction
from django.utils import timezone

from audit.monitor import follow, report
from audit.monitor.follow import grade_rounds
from audit.monitor.models import GradedDay
from audit.monitor.splits import split_of_bets
from audit.reports.summaries.follow import summarise_everything
from core.events.journal import Journal, StreamKey
from games.engine.rules import PRESETS
from games.engine.schema import parse_rules
from games.maths.exact.grading import grade, grade_round
from games.models import Round
from games.play.records import bets_in
from games.play.timers import act_on_all_deadlines
from games.tables.changes import change_rules
from tests.rig.casino import Casino, by_test
from tests.rig.events import undeclared
from tests.rig.hands import WIN, play
from tests.rig.races import at_once
from wallets.models import Player

STANDS_ON_11 = "56 6 56 T"


def loss_of_standing(view):
    [bet], [up, *_] = view["round"]["bets"], view["round"]["dealer"]
    offered = ["hit", "stand", "double", *["split"] * (len({card[0] for card in bet["hands"][0]["cards"]}) == 1)]
    return grade(rules=PRESETS["european"], cards=bet["hands"][0]["cards"], up=up, offered=offered, chosen="stand").loss


def test_actual_less_theory_is_luck_less_mistakes(anna, monitor, staff):
    play(anna, 300, WIN)
    loss = loss_of_standing(play(anna, 100, STANDS_ON_11))
    assert loss > 0.2
    [row] = monitor()
    assert (row["rounds"], row["decisions"], row["wrong_decisions"], row["server_mistakes"]) == (2, 2, 1, 0)
    assert row["mistakes"] == pytest.approx(100 * 100 * loss / 400, abs=1e-4)
    assert row["rtp"] == pytest.approx(100 + 100 * (anna.view()["balance"] - 10_000) / 400)
    assert row["rtp"] == pytest.approx(99.6023 - row["mistakes"] + row["luck"], abs=1e-3)
    assert (row["standing"], row["chance"]) == ("too_few_rounds", None)
    assert monitor() == [row]
    page = staff("finance").read("/admin/reports/rtp-monitor/")
    assert "31 Jan – 1 Mar 2026 European Blackjack Rules 1 EUR 2" in page and f"{row['mistakes']:.2f}%" in page


def test_test_accounts_open_rounds_and_rivals_are_left_out(casino, rival, anna, monitor):
    assert casino.put_player("tester", test=True).ok
    tester = casino.seat("tester")
    for player in (tester, rival.seat("rita")):
        play(player, cards=STANDS_ON_11)
    play(anna, cards=WIN)
    assert anna.bet(cards=STANDS_ON_11).ok
    assert [(row["rounds"], row["decisions"], row["mistakes"]) for row in monitor()] == [(1, 1, 0)]


def test_a_crowd_is_graded_as_each_of_its_bets_would_be(casino, monitor, at):
    chance, rules = random.Random(1), PRESETS["live-shared"]
    players = [casino.seat(f"p{n}", "live-shared", currency="JPY" if n == 3 else "EUR") for n in range(4)]
    for _ in range(3):
        for number, player in enumerate(players):
            assert player.bet(100 * (number + 1), seat=1 + number // 3).ok
        while round := Round.objects.filter(ended_at=None).first():
            for player in players[1:]:  # the first never answers
                if actions := player.own_bets()[0]["actions"]:
                    assert player.decide(chance.choice(actions)).ok
            round.refresh_from_db()
            at((round.deadline or timezone.now()).isoformat())
            act_on_all_deadlines(clock=timezone.now)

    lost = dict.fromkeys(range(100, 500, 100), 0)
    for round in Round.objects.all():
        bets = {str(bet.id): bet for bet in bets_in(round)}
        placed = [(name, bet.seat, bet.amount) for name, bet in bets.items()]
        answers = {name: bet.answers for name, bet in bets.items()}
        for name, grades in grade_round(
            rules=rules, bets=placed, cards=round.snapshot["cards"], answers=answers
        ).items():
            lost[bets[name].amount] += bets[name].amount * sum(each.loss for each in grades)
    euros, yen = monitor()
    assert euros["mistakes"] == pytest.approx(100 * (lost[100] + lost[200] + lost[300]) / 1800, abs=1e-4)
    assert euros["server_mistakes"] == pytest.approx(100 * lost[100] / 1800, abs=1e-4)
    assert yen["mistakes"] == pytest.approx(100 * lost[400] / 1200, abs=1e-4)
    assert (euros["rounds"], yen["rounds"]) == (3, 3)
    assert not casino.operator.alerts.exists()


def test_a_backlog_gives_no_split_until_it_is_graded(casino, anna, monitor, monkeypatch):
    monkeypatch.setattr(follow, "BATCH", 2)
    play(anna, cards=STANDS_ON_11)
    [row] = monitor()
    assert (row["standing"], row["luck"], row["mistakes"]) == ("being_graded", None, None)
    assert grade_rounds(operator=casino.operator, max_batches=100 * report.MAX_REQUEST_BATCHES, now=timezone.now())
    assert monitor()[0]["wrong_decisions"] == 1


def test_a_new_operator_does_not_wait_while_the_log_before_it_is_passed_over(rival, monkeypatch):
    with transaction.atomic():
        journal = Journal(timezone.now())
        for _ in range(200):
            journal.add(StreamKey("test/busy", rival.operator.id), undeclared("test"), actor="server")
        journal.write()
    newcomer = Casino("Newcomer", ["EUR"])
    play(newcomer.seat("anna"))
    summarise_everything()
    monkeypatch.setattr(follow, "BATCH", 50)
    assert grade_rounds(operator=newcomer.operator, max_batches=1, now=timezone.now())
    assert GradedDay.objects.get().rounds == 1


def test_a_record_that_breaks_its_rules_alerts_and_holds_nothing_up(casino, anna, monitor):
    play(anna, cards=WIN)
    round = Round.objects.get()
    Round.objects.update(snapshot=round.snapshot | {"cards": round.snapshot["cards"][:2]})
    Round.objects.filter(pk=play(anna, cards=WIN)["round"]["id"]).update(snapshot={})
    play(anna, cards=STANDS_ON_11)
    assert [(row["rounds"], row["wrong_decisions"]) for row in monitor()] == [(3, 1)]
    assert str(round.id) in casino.operator.alerts.get(key="round-ungraded").detail


@pytest.mark.django_db(transaction=True)
def test_workers_that_grade_at_once_count_each_round_once(casino, anna):
    for _ in range(3):
        play(anna)
    summarise_everything()
    at_once(*[lambda: grade_rounds(operator=casino.operator, now=timezone.now())] * 4)
    assert GradedDay.objects.get().rounds == 3


def test_a_players_result_splits_to_the_cent_across_rule_versions(casino, anna, at):
    play(anna, cards=WIN)
    at("2026-03-01 12:05Z")
    start, funds = timezone.now(), anna.view()["balance"]
    play(casino.seat("bruno"), cards=STANDS_ON_11)
    loss = loss_of_standing(play(anna, 1000, STANDS_ON_11))
    change_rules(table=casino.table(), rules=parse_rules({"preset": "european", "blackjack_pays": "6:5"}), **by_test())
    assert anna.bet(3000, cards="T A T 789").ok
    assert anna.decide("insure").ok
    anna.finish()

    player = Player.objects.get(bets__amount=3000)
    split = split_of_bets(player.bets.filter(round_opened_at__gte=start))["EUR"]
    assert (split.rounds, split.insurance_result, split.mistakes) == (2, -1500, round(1000 * loss))
    assert split.expected == round(-1000 * 0.003977 - 3000 * 0.017557)
    assert split.result == split.expected - split.mistakes + split.luck == anna.view()["balance"] - funds + 1500
