"""Reports leave a test account out, so its mark must not be changed by one person around real play."""

from tests.rig.protection import LOSES, play


def marks(casino):
    return [each["test"] for each in casino.get("/v1/operator/transactions").ok["results"]]


def test_the_mark_changes_freely_until_money_has_moved(casino):
    for test in (True, False, True):
        assert casino.put_player("anna", test=test).ok["test"] is test
    assert casino.deposit("anna", 100).ok["test"] is True
    assert casino.put_player("anna", test=True, name="Anna").status == 200
    assert casino.put_player("anna", test=False, name="Annie").refusal == (409, "approval_needed")
    assert casino.put_player("anna").ok["name"] == "Anna"


def test_after_that_it_needs_a_reason_and_a_second_person(casino, anna, staff):
    assert casino.put_player("anna", test=True).refusal == (409, "approval_needed")
    for _ in range(2):
        asked = casino.put_player("anna", test=True, reason="She has joined QA")
        assert (asked.status, asked.body["test"]) == (202, False)
    assert anna.bet(cards=LOSES).ok
    approval, finance = casino.operator.approvals.get(), staff("finance")
    assert "has a stake in play" in finance.press(approval, "accept")
    anna.finish()
    finance.press(approval, "accept")
    play(anna, cards=LOSES)
    assert marks(casino) == [False] * 3 + [True] * 2

    finance.press(casino.operator.players.get(), "mark", reason="She has left QA")
    assert casino.put_player("anna").ok["test"] is True
    staff("manager").press(casino.operator.approvals.get(status="pending"), "accept")
    assert casino.deposit("anna", 100).ok
    assert marks(casino) == [False] * 3 + [True] * 2 + [False]
