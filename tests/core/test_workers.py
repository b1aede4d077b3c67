from config.tasks import for_each_operator
from core.workers import one_at_a_time


def test_work_that_is_still_running_is_not_started_again():
    runs = []

    @one_at_a_time
    def work(name):
        runs.append(name)
        work("meanwhile")

    work("first")
    work("second")
    assert runs == ["first", "second"]


def test_one_operators_fault_holds_up_no_other(casino, rival, caplog):
    done = []

    def work(operator):
        if operator == casino.operator:
            raise KeyError
        done.append(operator)

    for_each_operator(work, doing="grade the rounds")
    assert done == [rival.operator] and "Could not grade the rounds of lido" in caplog.text
