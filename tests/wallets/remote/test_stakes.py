import pytest

from games.models import Bet, RefusedDecision, Round
from games.play.interventions import void_round
from tests.rig.cards import client_seed_for
from tests.rig.casino import by_test
from tests.rig.wallet import OPENING
from wallets.models import Transfer
from wallets.remote.cases import Condition
from wallets.remote.models import Debit, Delivery
from wallets.remote.protocols.calls import Verb
from wallets.remote.sandbox.server import NetworkFault

WINS, ELEVEN = "T 789 T T", "5 789 6"


def test_a_round_is_one_debit_and_one_credit_that_closes_it(remote):
    anna = remote.seat("anna")
    assert anna.view()["balance"] == OPENING
    view = anna.bet(200, cards=WINS).ok
    assert view["balance"] == remote.funds("anna") == OPENING - 200
    assert anna.finish()["balance"] == OPENING + 200
    remote.deliver()
    assert remote.movements() == [("debit", 200, False), ("credit", 400, True)]
    assert {call["token"] for verb in Verb for call in remote.sent(verb)} == {"anna/EUR"}
    assert remote.balance("anna") == OPENING + 200  # the operator asks, so this call has no token
    assert str(Debit.objects.get().round_id) == view["round"]["id"]
    remote.assert_agrees()


def test_the_money_of_a_stake_comes_from_the_clearing_account(marina):
    assert marina.seat("anna").bet(200, cards=WINS).ok
    stake = Transfer.objects.get()
    assert dict(stake.entries.values_list("account", "amount")) == {"clearing": -200, "held": 200}
    assert (stake.amount, stake.balance_after) == (-200, OPENING - 200)


@pytest.mark.parametrize(("currency", "sent"), [("EUR", 200_000), ("JPY", 20_000_000), ("KWD", 20_000)])
def test_hub88_counts_in_hundred_thousandths_of_the_major_unit(remote_casino, currency, sent):
    hub = remote_casino("hub88")
    view = hub.seat("anna", currency=currency).bet(200, cards=WINS).ok
    assert hub.sent(Verb.DEBIT)[0]["amount"] == sent
    assert view["balance"] == hub.funds("anna", currency)


def test_each_stake_has_its_own_debit_and_one_credit_of_zero_if_it_lost(remote):
    anna = remote.seat("anna")
    assert anna.bet(200, cards="56 T 4 T9 23").ok
    assert anna.decide("double").ok["round"]["status"] == "settled"
    remote.deliver()
    assert remote.movements() == [("debit", 200, False)] * 2 + [("credit", 0, False), ("credit", 0, True)]
    remote.assert_agrees()


@pytest.mark.parametrize("mishap", [NetworkFault.BEFORE, NetworkFault.AFTER, NetworkFault.GARBLED])
def test_a_bet_whose_debit_is_in_doubt_is_refused_and_rolled_back(remote, mishap):
    anna = remote.seat("anna")
    before = anna.view()
    remote.next(Verb.DEBIT, mishap)
    assert anna.bet(200, key="k").refusal == (503, "wallet_unavailable")
    after = anna.view()
    assert (after["round"], after["version"], after["next_commitment"]) == (
        None,
        before["version"],
        before["next_commitment"],
    )
    remote.deliver()
    assert remote.funds("anna") == OPENING
    assert anna.bet(200, key="k").ok  # that refusal is not stored
    anna.finish()
    remote.deliver()
    remote.assert_agrees()


def test_only_a_clear_yes_to_this_very_call_pays_for_a_stake(remote, wait):
    anna, for_another = remote.seat("anna"), b'{"id":"other","status":"RS_OK","balance":5}'
    for answer in [(200, b"OK"), (200, b"[]"), (200, for_another), (302, b""), (200, b"\0\xff")]:
        remote.next(Verb.DEBIT, answer)
        assert anna.bet(200).refusal == (503, "wallet_unavailable")
        remote.next(Verb.ROLLBACK, answer)
        remote.deliver()
    assert list(Delivery.objects.values_list("state", "tries")) == [("pending", 1)] * 5


def test_a_failed_double_leaves_the_hand_playable_and_is_on_record(remote):
    anna = remote.seat("anna")
    hand = anna.own_bets(anna.bet(200, cards=ELEVEN).ok)
    remote.next(Verb.DEBIT, NetworkFault.AFTER)
    assert anna.decide("double").refusal == (503, "wallet_unavailable")
    assert anna.own_bets() == hand
    assert RefusedDecision.objects.get().code == "wallet_unavailable"
    assert anna.decide("double").ok["round"]["status"] == "settled"
    remote.deliver()
    assert [closes for _, _, closes in remote.movements()] == [False] * 5 + [True]
    remote.assert_agrees()


@pytest.mark.parametrize("second", [NetworkFault.AFTER, (409, b'{"code":"limit_reached"}')])
def test_bets_on_several_seats_are_all_placed_or_all_given_back(marina, second):
    marina.add_table("three", {"preset": "european", "seats": 3}, seats_per_player=3)
    marina.next(Verb.DEBIT, None, second)
    assert marina.seat("anna", "three").bet(200, seats=[1, 2, 3]).refusal
    assert len(marina.sent(Verb.DEBIT)) == 2
    assert not Bet.objects.exists()
    marina.deliver()
    marina.assert_agrees()


@pytest.mark.parametrize("code", ["player_blocked", "invalid_token"])
def test_a_stake_that_was_taken_is_owed_back_although_the_next_one_was_turned_away(marina, wait, code):
    refusal = (409, b'{"code":"%s"}' % code.encode())
    marina.add_table("two", {"preset": "european", "seats": 2}, seats_per_player=2)
    marina.next(Verb.DEBIT, None, refusal)
    marina.next(Verb.ROLLBACK, refusal, refusal)
    assert marina.seat("anna", "two").bet(200, seats=[1, 2]).refusal[0] == 409
    for _ in range(3):
        marina.deliver()
        wait(60)
    assert marina.funds("anna") == OPENING
    marina.assert_agrees()


def test_too_little_money_needs_no_rollback_and_corrects_the_balance(remote):
    anna = remote.seat("anna")
    anna.view()
    remote.book.set_balance("anna", "EUR", 150)
    assert anna.bet(200).refusal == (409, "insufficient_funds")
    assert not Delivery.objects.exists()
    assert anna.view()["balance"] == 150


def test_the_wallet_decides_a_stake_whatever_balance_was_last_shown(marina):
    marina.book.set_balance("anna", "EUR", 200)
    anna = marina.seat("anna")
    assert "double" in anna.own_bets(anna.bet(200, cards=ELEVEN).ok)[0]["withheld"]
    marina.book.set_balance("anna", "EUR", 200)
    assert anna.decide("double").ok["round"]["status"] == "settled"


def test_winnings_can_be_staked_before_the_sender_wakes(marina):
    marina.book.set_balance("anna", "EUR", 200)
    anna = marina.seat("anna")
    assert anna.bet(200, cards=WINS).ok
    assert anna.finish()["balance"] == 400
    assert anna.bet(400).ok


@pytest.mark.parametrize(
    ("condition", "code"), [(Condition.BLOCKED, "wallet_player_blocked"), (Condition.EXPIRED, "wallet_token_invalid")]
)
def test_a_player_whom_the_wallet_turns_away_is_still_paid(remote, condition, code):
    anna = remote.seat("anna")
    assert anna.bet(200, cards=WINS).ok
    remote.book.set_condition("anna", condition)
    anna.finish()
    assert anna.bet(200).refusal == (409, code)
    assert anna.call("DELETE", "/v1/play/session").status == 204
    remote.deliver()
    assert remote.funds("anna") == OPENING + 200
    remote.assert_agrees()


def test_a_bet_that_the_table_refuses_never_reaches_the_wallet(marina):
    anna = marina.seat("anna")
    assert anna.bet(2).refusal == (422, "bet_below_minimum")
    assert anna.bet(200, commitment="0" * 64).refusal == (409, "stale_commitment")
    assert not marina.sent(Verb.DEBIT)


def test_a_repeated_bet_or_double_is_debited_once(marina):
    anna = marina.seat("anna")
    seed = {"client_seed": client_seed_for(anna.session_id, ELEVEN)}
    view = anna.bet(200, key="k", **seed).ok
    assert anna.bet(200, key="k", **seed).ok == view
    for _ in range(2):
        assert anna.decide("double", anna.own_bets(view)[0]).ok
    assert len(marina.sent(Verb.DEBIT)) == 2


def test_a_bet_taken_back_is_credited_and_the_next_one_starts_afresh(remote):
    remote.add_table("pit", {"preset": "european", "seats": 3}, kind="shared")
    anna, bob, _ = (remote.seat(name, "pit") for name in ("anna", "bob", "cleo"))
    assert bob.bet(100, seat=2).ok
    [bet] = anna.own_bets(anna.bet(200).ok)
    assert anna.call("DELETE", f"/v1/play/bets/{bet['id']}").ok["balance"] == OPENING
    assert anna.bet(300).ok
    void_round(round=Round.objects.get(), reason="Test", **by_test())
    remote.deliver()
    assert len({debit.cycle for debit in Debit.objects.all()}) == 3
    assert set(Delivery.objects.values_list("kind", "reason", "closes")) == {("credit", "refund", True)}
    remote.assert_agrees()


def test_a_hand_taken_up_in_another_currency_is_doubled_with_the_token_of_its_own(marina):
    assert marina.seat("anna").bet(200, cards=ELEVEN).ok
    assert marina.seat("anna", currency="JPY").decide("double").ok
    assert [(call["currency"], call["token"]) for call in marina.sent(Verb.DEBIT)] == [("EUR", "anna/EUR")] * 2


def test_the_table_shows_what_the_player_did_elsewhere_and_outlives_the_wallet(marina, wait):
    anna = marina.seat("anna")
    anna.view()
    marina.book.set_balance("anna", "EUR", 77)
    assert anna.view()["balance"] == OPENING  # it has only just been asked
    wait(3)
    assert anna.view()["balance"] == 77
    wait(3)
    marina.next(Verb.BALANCE, NetworkFault.BEFORE)
    assert anna.view()["balance"] == 77


def test_deposits_and_withdrawals_are_refused(marina):
    marina.seat("anna")
    assert marina.deposit("anna", 5).refusal == marina.withdraw("anna", 5).refusal == (409, "wallet_is_seamless")


def test_no_stake_is_made_before_the_wallet_is_set_up(marina):
    marina.wallet.delete()
    anna = marina.seat("anna")
    assert anna.view()["balance"] == 0
    assert anna.bet(200).refusal == (503, "wallet_unavailable")
