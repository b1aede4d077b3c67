from datetime import UTC, datetime
from io import StringIO

import pytest
import time_machine
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from operators.admin.display import list_url, url_of
from tests.rig.protection import LOSES, WINS, bodies, play
from wallets.reconciliation import comparison
from wallets.reconciliation.models import Reconciliation
from wallets.remote.models import Delivery
from wallets.remote.sandbox.server import Mishap

HEADINGS = "Id,Reference,Player,Type,Amount,Currency"
LINES = ["1,d1,anna,deposit,100.00,EUR", "2,d2,boris,deposit,500,JPY", "3,w1,anna,withdrawal,12.50,EUR"]


@pytest.fixture(autouse=True)
def clock():
    with time_machine.travel(datetime(2026, 3, 25, 12, tzinfo=UTC), tick=False) as clock:
        yield clock


@pytest.fixture
def books(casino, clock):
    """The three transfers of LINES, a round, and a deposit on the next day."""
    casino.put_player("anna"), casino.put_player("boris")
    assert casino.deposit("anna", 10_000, reference="d1").ok and casino.deposit("boris", 500, "JPY", key="d2").ok
    assert casino.withdraw("anna", 1250, reference="w1").ok
    play(casino.open_session("anna"))
    clock.shift(24 * 3600)
    assert casino.deposit("anna", 300, reference="d3").ok


@pytest.fixture
def reconcile(command, tmp_path):
    def run(lines, *options, headings=HEADINGS):
        (tmp_path / "statement.csv").write_text("\n".join([headings, *lines]))
        return command("reconcile", tmp_path / "statement.csv", *options)

    return run


def notes(result):
    return {sort: {each["id"]: each["note"] for each in result[sort]} for sort in ("missing", "extra", "different")}


def test_a_true_statement_agrees_and_its_operator_and_days_are_found(books, rival, reconcile):
    code, result = reconcile(LINES)
    assert (code, result["operator"], result["agreed"], result["kinds"]) == (0, "lido", 3, ["deposit", "withdrawal"])
    assert (result["from"][:13], result["to"][:13]) == ("2026-03-25T00", "2026-03-26T00")
    assert bodies("statement.reconciled")[0]["lines"] == 3
    assert notes(reconcile(LINES, "--to", "2026-03-26")[1])["missing"] == {"d3": ""}


def test_what_is_missing_extra_or_different_is_listed(books, reconcile):
    code, result = reconcile([LINES[0], LINES[0], "3,w1,boris,deposit,12.05,EUR", "4,x9,anna,deposit,5.00,EUR"])
    assert (code, result["agreed"], result["missing"][0]["ledger"]["amount"]) == (1, 1, 500)
    assert notes(result) == {
        "missing": {"d2": ""},
        "extra": {"d1": "It repeats line 2.", "x9": "The ledger has no such transfer."},
        "different": {
            "w1": "The amount is €12.05, not €12.50. The kind is deposit, not withdrawal. "
            "The player is boris, not anna."
        },
    }


@pytest.mark.parametrize(("signs", "wrong"), [("++-", []), ("--+", []), ("+--", ["d2"]), ("---", ["w1"])])
def test_signs_may_be_the_player_s_or_the_operator_s_but_not_mixed(books, reconcile, signs, wrong):
    lines = [line.format(sign) for line, sign in zip(["d1,{}100", "d2,{}500", "w1,{}12.5"], signs, strict=True)]
    assert list(notes(reconcile(lines, headings="ref,amount")[1])["different"]) == wrong


def test_minor_units_are_suggested_and_never_guessed(books, reconcile):
    lines = ["d1,10000", "d2,500", "w1,1250"]
    assert "minor units?" in notes(reconcile(lines, headings="ref,amount")[1])["different"]["d1"]
    assert reconcile(lines, "--minor-units", headings="ref,amount")[0] == 0
    assert reconcile(lines, headings="ref,amount (cents)")[0] == 0


def test_a_reference_that_was_used_twice_is_matched_by_its_player(casino, reconcile):
    for player, amount in [("anna", 100), ("boris", 200)]:
        assert casino.put_player(player).ok and casino.deposit(player, amount, reference="bonus").ok
    assert reconcile(["bonus,boris,2", "bonus,anna,1"], headings="ref,player,amount")[0] == 0
    assert reconcile(["bonus,200", "bonus,100"], "--minor-units", headings="ref,amount")[0] == 0
    found = notes(reconcile(["bonus,boris,3", "bonus,anna,1", "bonus,anna,1"], headings="ref,player,amount")[1])
    assert found["different"] == {"bonus": "The amount is €3.00, not €2.00."}
    assert (found["extra"], found["missing"]) == ({"bonus": "It repeats line 3."}, {})


def test_another_operator_s_transfers_are_unknown(books, rival, reconcile):
    with pytest.raises(CommandError, match="No line names a transfer of Rival") as refused:
        reconcile(LINES, "--operator", "rival")
    assert refused.value.returncode == 2


def test_a_seamless_wallet_s_own_statement_agrees_with_its_rollbacks(marina, reconcile):
    def statement():
        return [f"{each.id.upper()},{each.verb},{change}" for each, change in marina.book.statement()]

    def findings(lines):
        result = reconcile(lines, "--minor-units", headings="transaction_id,type,amount")[1]
        return {sort: list(found.values()) for sort, found in notes(result).items() if found}

    anna = marina.seat("anna")
    play(anna, 200, LOSES), play(anna, 200, WINS)
    marina.next("debit", Mishap.AFTER)
    assert anna.bet(300).refusal == (503, "wallet_unavailable")
    assert findings(statement()) == {
        "missing": ["The wallet has not taken this credit yet."],
        "extra": ["This debit was rolled back, so its lines should cancel out."],
    }
    marina.deliver()
    assert findings(statement()) == findings([line for line in statement() if not line.endswith(",0")]) == {}


def test_a_debit_that_was_taken_twice_does_not_pass_for_one_that_was_rolled_back(marina, reconcile):
    def extra(*lines):
        days = ("--from", "2026-03-25", "--to", "2026-03-25")
        return len(reconcile(lines, *days, headings="id,transaction id,type,amount")[1]["extra"])

    marina.next("debit", Mishap.AFTER)
    assert marina.seat("anna").bet(300).refusal
    debit, rollback = Delivery.objects.values_list("debit", "id").get()
    assert extra(f"1,{debit},bet,3", f"2,{debit},rollback,3") == extra(f"1,{debit},,3", f"2,{rollback},,3") == 0
    assert extra(f"1,{debit},bet,3", f"2,{debit},bet,3") == extra(f"1,{debit},,-3", f"2,{rollback},,-3") == 2


def test_a_period_that_the_statement_cannot_be_for_is_refused(books, reconcile, monkeypatch):
    with pytest.raises(CommandError, match="outside the period"):
        reconcile(LINES, "--from", "2026-03-26")
    monkeypatch.setattr(comparison, "MOST_MISSING", 1)
    with pytest.raises(CommandError, match="lacks over 1 of"):
        reconcile(LINES[:1])


def test_people_read_a_table(books, tmp_path):
    (tmp_path / "march.csv").write_text("\n".join([HEADINGS, *LINES[1:], "4,[red]x,anna,deposit,5.00,EUR"]))
    with pytest.raises(SystemExit):
        call_command("reconcile", str(tmp_path / "march.csv"), stdout=(output := StringIO()))
    assert "[red]x" in output.getvalue()
    assert output.getvalue().endswith("2 of 3 lines agree: 1 missing, 1 extra, 0 different.\n")


def test_finance_uploads_a_statement_and_reads_the_result(books, rival, staff):
    def upload(*lines):
        file = SimpleUploadedFile("March.csv", "\n".join([HEADINGS, *lines]).encode())
        return finance.press(f"{list_url(Reconciliation)}do/upload/", file=file)

    finance = staff("finance")
    assert "line 2: 'lots' is not an amount" in upload("1,d1,anna,deposit,lots,EUR")
    page = upload(*LINES[1:], "4,<b>x</b>,anna,deposit,5.00,EUR")
    assert "1 missing 1 extra" in page and "<b>x</b> line 4" in page and "anna deposit €100.00" in page
    assert "March.csv 1 missing" in finance.read(list_url(Reconciliation))
    assert staff("finance", rival).get(url_of(Reconciliation.objects.get())).status_code == 404
