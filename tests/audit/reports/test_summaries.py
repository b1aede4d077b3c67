from threading import Event as Signal
from threading import Thread
from uuid import UUID

import pytest
from django.db import connection, transaction
from django.utils import timezone

from audit.reports.models import PlayDay
from audit.reports.summaries import follow
from config.tasks import TASKS
from core.events.sequencer import sequence
from games.models import Session
from games.play.decisions import decide
from tests.rig.hands import LOSE, WIN, play
from tests.rig.races import at_once


def test_the_worker_counts_a_round_once_however_often_it_runs(anna):
    play(anna, 200, WIN)
    sequence()
    TASKS["summarise_events"]()
    TASKS["summarise_events"]()
    assert list(PlayDay.objects.values_list("rounds", "staked", "returned")) == [(1, 200, 400)]


def test_a_round_whose_events_fall_in_several_batches_counts_once(anna, report, monkeypatch):
    monkeypatch.setattr(follow, "BATCH", 3)
    play(anna, 200, LOSE)
    (row,) = report()
    assert (row["rounds"], row["staked"], row["returned"], row["held"]) == (1, 200, 0, 0)


def test_a_reader_that_cannot_catch_up_says_so_and_gets_there_by_asking_again(casino, anna, at, monkeypatch):
    monkeypatch.setattr(follow, "BATCH", 1)
    play(anna)
    at("2026-03-01 12:01:01Z")
    answers = [casino.get("/v1/operator/reports/performance") for _ in range(10)]
    assert answers[0].refusal == (503, "reports_behind")
    assert answers[-1].ok["results"][0]["rounds"] == 1


@pytest.mark.django_db(transaction=True)
def test_workers_and_readers_at_once_count_each_round_once(casino, anna):
    for _ in range(3):
        play(anna)
    at_once(*[lambda: follow.catch_up(operator=casino.operator, now=timezone.now())] * 4, TASKS["summarise_events"])
    assert list(PlayDay.objects.values_list("rounds", "initial_bets")) == [(3, 300)]


@pytest.mark.postgresql
@pytest.mark.django_db(transaction=True)
def test_a_round_that_commits_after_a_later_one_was_counted_is_not_skipped(casino, anna, report):
    bruno, written, may_commit = casino.seat("bruno"), Signal(), Signal()
    assert anna.bet(1000, cards=LOSE).ok
    session, bet_id = Session.objects.get(pk=anna.session_id), UUID(anna.own_bets()[0]["id"])

    def stand_slowly():
        with transaction.atomic():
            decide(session=session, bet_id=bet_id, turn=0, action="stand", now=timezone.now())
            written.set()
            may_commit.wait(60)
        connection.close()

    slow = Thread(target=stand_slowly)
    slow.start()
    try:
        assert written.wait(60)
        play(bruno, 100, LOSE)
        assert [(row["staked"], row["held"]) for row in report()] == [(100, 1000)]
    finally:
        may_commit.set()
        slow.join()
    assert [(row["staked"], row["held"]) for row in report()] == [(1100, 0)]
