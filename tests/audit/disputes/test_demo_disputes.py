from django.utils import timezone

from config.demo.disputes import open_demo_disputes
from tests.rig import hands, scenes


def test_the_demo_complains_once_of_a_streak_and_of_a_late_click(casino, anna, officer, wait):
    open_demo_disputes(operator=casino.operator, now=timezone.now())
    assert not casino.operator.disputes.exists()

    for _ in range(4):
        hands.play(anna, cards=hands.LOSE)
    late = scenes.timed_out(casino, wait)
    for _ in range(2):
        open_demo_disputes(operator=casino.operator, now=timezone.now())
    streak, click = casino.operator.disputes.order_by("number")
    assert (streak.status, streak.rounds.count(), streak.owner) == ("rejected", 4, officer.staff)
    assert (click.status, click.rounds.get()) == ("open", late.round) and "I pressed Stand" in click.complaint.text
