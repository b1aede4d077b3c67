import csv
from datetime import UTC, datetime
from io import BytesIO, StringIO

import pytest
import time_machine
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from openpyxl import Workbook, load_workbook

from operators.admin.display import list_url, url_of
from tests.rig.casino import Casino
from tests.rig.protection import LOSES, WINS, bodies, play
from wallets.reconciliation import comparison, findings
from wallets.reconciliation.models import Reconciliation
from wallets.remote.models import Delivery
from wallets.remote.sandbox.server import NetworkFault

HEADINGS = "Id,Reference,Player,Type,Amount,Currency"
LINES = ["1,d1,anna,deposit,100.00,EUR", "2,d2,boris,deposit,500,JPY", "3,w1,anna,withdrawal,12.50,EUR"]
DAY = ("--from", "2026-03-25", "--to", "2026-03-25")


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
    """For 25 March, unless the options name other days. `lines` may be the bytes of a whole file."""

    def run(lines, *options, headings=HEADINGS):
        content = lines if isinstance(lines, bytes) else "\n".join([headings, *lines]).encode()
        (tmp_path / "statement").write_bytes(content)
        return command("reconcile", tmp_path / "statement", *DAY, *options)

    return run


def workbook(*rows):
    book, saved = Workbook(), BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(saved)
    return saved.getvalue()


def notes(result):
    return {sort: {each["id"]: each["note"] for each in result[sort]} for sort in ("missing", "extra", "different")}


def found(outcome):
    """The notes of all findings, by id."""
    code, result = outcome
    every = {each["id"]: each["note"] for sort in ("missing", "extra", "different") for each in result[sort]}
    assert code == bool(every)
    return every


def test_a_true_statement_agrees_and_its_operator_is_found(books, rival, reconcile):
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
            "w1": "The amount is €12.05, not €12.50. The type is deposit, not withdrawal. "
            "The player is boris, not anna."
        },
    }


@pytest.mark.parametrize(("signs", "wrong"), [("++-", []), ("--+", []), ("+--", ["d2"]), ("---", ["d1", "d2"])])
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
    assert list(notes(reconcile(LINES, "--operator", "rival")[1])["extra"]) == ["d1", "d2", "w1"]


def test_a_seamless_wallet_s_own_statement_agrees_with_its_rollbacks(marina, reconcile):
    def statement():
        return [f"{each.id.upper()},{each.verb},{change}" for each, change in marina.book.statement()]

    def findings(lines):
        result = reconcile(lines, "--minor-units", headings="transaction_id,type,amount")[1]
        return {sort: list(found.values()) for sort, found in notes(result).items() if found}

    anna = marina.seat("anna")
    play(anna, 200, LOSES), play(anna, 200, WINS)
    marina.next("debit", NetworkFault.AFTER)
    assert anna.bet(300).refusal == (503, "wallet_unavailable")
    assert findings(statement()) == {
        "missing": ["The wallet has not taken this credit yet."],
        "extra": ["This debit was rolled back, so its lines should cancel out."],
    }
    marina.deliver()
    assert findings(statement()) == findings([line for line in statement() if not line.endswith(",0")]) == {}


def test_a_debit_that_was_taken_twice_does_not_pass_for_one_that_was_rolled_back(marina, reconcile):
    def extra(*lines):
        return len(reconcile(lines, headings="id,transaction id,type,amount")[1]["extra"])

    marina.next("debit", NetworkFault.AFTER)
    assert marina.seat("anna").bet(300).refusal
    debit, rollback = Delivery.objects.values_list("debit", "id").get()
    assert extra(f"1,{debit},bet,3", f"2,{debit},rollback,3") == extra(f"1,{debit},,3", f"2,{rollback},,3") == 0
    assert extra(f"1,{debit},bet,3", f"2,{debit},bet,3") == extra(f"1,{debit},,-3", f"2,{rollback},,-3") == 2
    halves, next_day = [f"{debit},-3", f"{rollback},3"], ("--from", "2026-03-26", "--to", "2026-03-26")
    assert len(reconcile(halves, *next_day, headings="id,amount")[1]["outside"]) == 2


def test_a_period_that_the_statement_cannot_be_for_is_refused(books, reconcile, monkeypatch):
    with pytest.raises(CommandError, match="before the first"):
        reconcile(LINES, "--from", "2026-03-26")
    monkeypatch.setattr(comparison, "MAX_MISSING", 1)
    with pytest.raises(CommandError, match="lacks over 1 of"):
        reconcile(LINES[:1])


def test_people_read_a_table(books, tmp_path):
    (tmp_path / "march.csv").write_text("\n".join([HEADINGS, *LINES[1:], "4,[red]x,anna,deposit,5.00,EUR"]))
    with pytest.raises(SystemExit):
        call_command("reconcile", str(tmp_path / "march.csv"), *DAY, stdout=(output := StringIO()))
    assert "[red]x" in output.getvalue()
    assert output.getvalue().endswith(
        "2 of 3 lines reconciled: 1 missing, 1 not in ledger, 0 mismatched, 0 outside the period.\n"
    )


def test_the_period_must_be_stated(books, command, tmp_path):
    (tmp_path / "march.csv").write_text("\n".join([HEADINGS, *LINES]))
    for days in ((), DAY[:2], DAY[2:]):
        with pytest.raises(CommandError, match="arguments are required"):
            command("reconcile", tmp_path / "march.csv", *days)


def test_a_line_that_was_booked_outside_the_period_is_reported(books, reconcile):
    code, result = reconcile([*LINES, "4,d3,anna,deposit,3.00,EUR"])
    assert (code, result["agreed"], [each["id"] for each in result["outside"]]) == (1, 3, ["d3"])
    assert result["outside"][0]["note"] == "It was booked after the period."


def test_a_reference_that_is_used_each_day_is_matched_in_its_period(casino, clock, reconcile):
    assert casino.put_player("anna").ok
    clock.shift(-24 * 3600)
    for _ in range(3):
        assert casino.deposit("anna", 100, reference="bonus").ok
        clock.shift(24 * 3600)
    assert not found(reconcile(["bonus,1"], headings="ref,amount"))


def test_only_a_completed_line_agrees_with_a_transfer(books, reconcile):
    def with_status(*lines, options=()):
        return found(reconcile([*lines, "d2,500,Completed", "w1,12.50,"], *options, headings="ref,amount,Status"))

    assert with_status("d1,100,FAILED") == {"d1": "The status is FAILED, but the ledger booked it."}
    assert list(with_status("d1,100,Pending", "x9,5,Pending")) == ["x9", "d1"]
    assert not with_status("d1,100,Declined", "d1,100,OK", "x9,5,FAILED", "d3,3,FAILED")
    assert not with_status("d1,100,Chiuso", options=("--word", "chiuso=completed"))
    assert not with_status("d1,100,NJ", options=("--status-column", "none"))


SIGNED = "ref,type,amount,status"
COMPLETED = ["d1,deposit,100,OK", "d2,deposit,500,OK", "w1,withdrawal,-12.50,OK"]


@pytest.mark.parametrize("types", [(), ("--type", "deposit", "--type", "withdrawal")])
def test_a_deposit_that_was_undone_is_not_reconciled(books, reconcile, types):
    undoings = [
        *(f"d1,deposit,{sign}100,{status}" for sign in "+-" for status in ("REVERSED", "CANCELLED", "Rolled back")),
        *(f"d1,{kind},-100,{status}" for kind in ("chargeback", "refund", "deposit") for status in ("OK", "FAILED")),
        *("d1,deposit,100,VOIDED", "d1,chargeback,-100,REVERSED", "d1,,-100,REVERSED"),
        *("c9,chargeback,-100,REVERSED", "c9,chargeback,100,CANCELLED", "c9,deposit,100,REVERSED"),
        "c9,deposit,-100,VOIDED",
    ]
    for line in undoings:
        for lines in ([*COMPLETED, line], [line, *COMPLETED]):
            assert list(found(reconcile(lines, *types, headings=SIGNED))) == [line[:2]], lines
    assert found(reconcile([*COMPLETED, "d1,chargeback,-100,REVERSED"], *types, headings=SIGNED))["d1"] == (
        "It repeats line 2. The type is chargeback, not deposit. The status is REVERSED, but the ledger booked it."
    )
    assert not found(reconcile([*COMPLETED, "x8,deposit,5,CANCELLED", "x9,withdrawal,-5,Voided"], headings=SIGNED))


def test_a_failure_is_passed_over_only_if_it_came_before_the_transfer(books, reconcile):
    failed, days = "d1,deposit,100,FAILED", ("--to", "2026-03-26")
    oldest_first = [*COMPLETED, "d3,deposit,3,OK"]
    for lines, wrong in (([failed, *oldest_first], []), ([*oldest_first, failed], ["d1"])):
        for order in (1, -1):
            assert list(found(reconcile(lines[::order], *days, headings=SIGNED))) == wrong
    next_day = reconcile([failed, "d3,deposit,3,OK"], "--from", "2026-03-26", *days, headings=SIGNED)[1]
    assert [each["id"] for each in next_day["outside"]] == ["d1"]


@pytest.mark.parametrize(
    ("headings", "good", "bad"),
    [
        (
            "Transaction state;Status code;Transfer status;Outcome;Darījuma statuss;Stato transazione;Buchungsstatus;"
            "gatewayResult;Card payment status;Status of payment",
            "OK OK OK",
            "OK OK FAILED",
        ),
        ("Status code", "OK OK OK", "OK OK 402"),
        (
            "Payment type;Operation type;Entry type;Category;Tipo operazione;Type of movement",
            "deposit deposit withdrawal",
            "deposit deposit chargeback",
        ),
        ("Entry type;D/C indicator;Cr/Db;Debit/Credit flag;Payment direction", "C C D", "C C C"),
        ("+/-", "+ + -", "+ + +"),
        ("Status,Result", "Processed,OK Processed,OK Processed,", "Processed,OK Processed,OK Processed,FAILED"),
        ("Status,Status", "OK,OK OK,OK OK,OK", "OK,OK OK,OK OK,FAILED"),
        ("Type,Entry type", "deposit,C deposit,C withdrawal,D", "deposit,C deposit,C withdrawal,chargeback"),
        ("D/C,Direction", "C,in C,in D,out", "C,in C,in D,in"),
        ("Debit,Credit", ",100 ,500 12.50,", ",100 ,500 ,12.50"),
        ("Debit,Credit", "0,100 -,500 -12.50,0", ",100 ,500 125.00,"),
        ("Debit,Credit,D/C", ",100,C ,500,C 12.50,,D", ",100,C ,500,C ,12.50,D"),
    ],
)
def test_every_column_of_statuses_types_or_directions_is_checked(books, reconcile, headings, good, bad):
    for heading in headings.split(";"):
        for cells, wrong in ((good, []), (bad, ["w1"])):
            lines = map(",".join, zip(["d1,100", "d2,500", "w1,12.50"], cells.split(), strict=True))
            outcome = reconcile(lines, headings=f"ref,amount,{heading}")
            assert (list(found(outcome)), outcome[1]["unread_columns"]) == (wrong, []), heading


def test_columns_that_are_about_something_else_are_listed_as_not_read(books, reconcile):
    unread = ["Id", "Payment type", "Card type", "KYC status", "3DS result", "Status date", "Fase", "Fase 2"]
    lines = [f"{line},7,SEPA,debit,Rejected,Y,1 May,FAILED,OK" for line in ("d1,100", "d2,500", "w1,12.50")]
    headings = ",".join(["ref", "amount", *unread])
    code, result = reconcile(lines, headings=headings)
    assert (code, result["unread_columns"]) == (0, unread)
    code, result = reconcile(lines, "--status-column", "fase 2, fase", headings=headings)
    assert (len(result["different"]), result["unread_columns"]) == (3, unread[:-2])
    with pytest.raises(CommandError, match="and 'Phase'"):
        reconcile(lines, "--status-column", "Phase", headings=headings)


def test_a_type_agrees_only_if_it_is_known_to_mean_the_transfer_s(books, reconcile):
    def with_type(word, *options):
        return found(reconcile([f"1,d1,anna,{word},100.00,EUR", *LINES[1:]], *options))

    assert with_type("chargeback") == {"d1": "The type is chargeback, not deposit."}
    assert "not known to mean deposit" in with_type("Deposit recalled")["d1"]
    assert not with_type("CARD_DEPOSIT") and not with_type("Ricarica", "--word", "ricarica = Deposit")
    with pytest.raises(CommandError, match="as WORD=MEANING"):
        with_type("Ricarica", "--word", "Ricarica")


@pytest.mark.parametrize(
    ("headings", "lines", "wrong"),
    [
        ("ref,Debit,Credit", "d1,,100 d2,,500 w1,12.50, w2,10.00,", []),
        ("ref,Debit,Credit", "d1,,100 d2,,500 w1,-12.50, w2,-10.00,", []),
        ("ref,Debit,Credit", "d1,100, d2,500, w1,,12.50 w2,,10.00", []),
        ("ref,Debit,Credit", "d1,,100 d2,,500 w1,12.50, w2,-10.00,", ["w2"]),
        ("ref,Debit,Credit", "d1,,100 d2,,-500 w1,12.50, w2,10.00,", ["d2"]),
        ("ref,Debit,Credit", "d1,,100 d2,,500 w1,,12.50 w2,,10.00", ["w1", "w2"]),
        ("ref,amount,D/C", "d1,100,C d2,500,C w1,12.50,D w2,10,D", []),
        ("ref,amount,D/C", "d1,100,C d2,500,C w1,-12.50,D w2,-10,D", []),
        ("ref,amount,D/C", "d1,100,C d2,500,C w1,12.50,D w2,10,C", ["w2"]),
        ("ref,amount,D/C", "d1,100,C d2,500,C w1,-12.50,D w2,-10,C", ["w2"]),
        ("ref,amount,Type", "d1,100,credit d2,500,credit w1,12.50,debit w2,10,credit", ["w2"]),
        ("ref,amount,Type", "d1,100,credit d2,500,credit w1,12.50,debit w2,10,withdrawal", []),
        ("ref,amount", "d1,100CR d2,500CR w1,12.50CR w2,10CR", ["w1", "w2"]),
    ],
)
def test_money_that_goes_the_other_way_is_mismatched(casino, clock, books, reconcile, headings, lines, wrong):
    clock.shift(-24 * 3600)
    assert casino.withdraw("anna", 1000, reference="w2").ok
    assert list(found(reconcile(lines.split(), headings=headings))) == wrong


def test_lines_that_all_go_one_way_do_not_show_the_operator_s_side(books, reconcile):
    arguments, headings = (["w1,12.50,C"], "--type", "withdrawal"), "ref,amount,D/C"
    assert "operator's side?" in found(reconcile(*arguments, headings=headings))["w1"]
    assert not found(reconcile(*arguments, "--operator-side", headings=headings))


def test_an_encoding_is_asked_for_where_it_decides_which_player_is_meant(casino, reconcile):
    assert casino.put_player("Jânis").ok and casino.deposit("Jânis", 100, reference="d1").ok
    baltic = "ref;player;amount\nd1;Jānis;1".encode("cp1257")
    with pytest.raises(CommandError, match=r"line 2: the id .* State the file's encoding"):
        reconcile(baltic)
    assert found(reconcile(baltic, "--encoding", "windows-1257")) == {"d1": "The player is Jānis, not Jânis."}
    assert not found(reconcile(baltic, "--encoding", "windows-1252"))
    assert not found(reconcile("ref;id;note;amount\nd1;é;Jānis;1".encode("cp1257")))
    for encoding in ("utf-8", "klingon"):
        with pytest.raises(CommandError, match=f"cannot be read as {encoding}"):
            reconcile(baltic, "--encoding", encoding)


def test_a_sign_must_be_one_of_the_transfer_s_currency(db, reconcile):
    casino = Casino("Nordic", currencies=("SEK", "EUR"))
    assert casino.put_player("anna").ok and casino.deposit("anna", 4000, "SEK", reference="d1").ok
    assert not found(reconcile(["d1;40,00 kr"], headings="ref;amount"))
    for other in ("$40.00", "40,00 zł"):
        assert "The amount is" in found(reconcile([f"d1;{other}"], headings="ref;amount"))["d1"]


def test_a_reference_in_a_workbook_matches_as_it_was_typed_or_is_refused(casino, reconcile):
    def with_ids(*ids):
        return found(reconcile(workbook(["Reference", "Amount"], *([id, 1] for id in ids))))

    assert casino.put_player("anna").ok
    for reference in ("00042", "4111111111111111"):
        assert casino.deposit("anna", 100, reference=reference).ok
    assert not with_ids("00042", "4111111111111111") and not with_ids(42, 4111111111111111)
    assert "dropped the zeros?" in with_ids("42", "4111111111111111")["42"]
    with pytest.raises(CommandError, match="row 3: a spreadsheet has rounded the id to 4111111111111110"):
        with_ids(42, 4111111111111110)
    with pytest.raises(CommandError, match=r"line 2: a spreadsheet has rounded the id to 4\.11111E"):
        reconcile(["4.11111E+15,1"], headings="ref,amount")
    assert casino.deposit("anna", 100, reference="42").ok
    assert not with_ids("00042", 42, "4111111111111111")
    with pytest.raises(CommandError, match="row 2: the id is held as the number 42, which may be 00042 or 42"):
        with_ids(42, "4111111111111111")


def test_a_player_s_id_may_lose_its_zeros_unless_it_then_is_another_s(casino, reconcile):
    assert casino.put_player("007").ok and casino.deposit("007", 100, reference="d1").ok
    assert not found(reconcile(["d1,7,1"], headings="ref,player,amount"))
    assert casino.put_player("7").ok
    assert found(reconcile(["d1,7,1"], headings="ref,player,amount")) == {"d1": "The player is 7, not 007."}


@pytest.fixture
def finance(staff):
    desk = staff("finance")

    def upload(*lines, headings=HEADINGS, **fields):
        file = SimpleUploadedFile("March.csv", "\n".join([headings, *lines]).encode())
        fields = {"first_day": "2026-03-25", "last_day": "2026-03-25"} | fields
        return desk.press(f"{list_url(Reconciliation)}do/upload/", file=file, **fields)

    desk.upload = upload
    return desk


def test_finance_uploads_a_statement_and_reads_the_result(books, rival, staff, finance):
    assert "line 2: 'lots' is not an amount" in finance.upload("1,d1,anna,deposit,lots,EUR")
    assert "This field is required" in finance.upload(*LINES, last_day="")
    page = finance.upload(*LINES[1:], "4,<b>x</b>,anna,deposit,5.00,EUR")
    assert "1 missing 1 not in ledger" in page and "<b>x</b> line 4" in page and "anna deposit €100.00" in page
    assert "March.csv 1 missing" in finance.read(list_url(Reconciliation))
    assert staff("finance", rival).get(url_of(Reconciliation.objects.get())).status_code == 404


def test_finance_chooses_the_types_to_compare(books, finance):
    lines = [*LINES[:2], "3,w1,anna,withdrawal,99.00,EUR", "4,x9,anna,bet,1.00,EUR"]
    page = finance.upload(*lines, types=["deposit"])
    assert "Result Reconciled" in page and "2 (2 of other types left out)" in page
    assert "1 not in ledger" in finance.upload(*lines, "5,x8,anna,chargeback,1.00,EUR", types=["deposit"])
    assert "1 missing" in finance.upload(*lines[:2], types=["deposit", "stake"])


def test_finance_names_a_column_or_switches_it_off_and_sees_what_was_not_read(books, finance):
    statement = [f"{line},NJ,FAILED" for line in LINES]
    headings = f"{HEADINGS},State,Fase"
    assert "3 mismatched" in finance.upload(*statement, headings=headings)
    page = finance.upload(*statement, headings=headings, status_column="None", kind_column="none")
    assert "Result Reconciled" in page and "Columns not read Id, Type, State, Fase" in page
    assert "The status is FAILED" in finance.upload(*statement, headings=headings, status_column="Fase")


def test_every_finding_can_be_downloaded(books, finance, monkeypatch):
    def download(format):
        response = finance.post(url_of(Reconciliation.objects.get(), "download-findings"), {"format": format})
        return b"".join(response.streaming_content)

    monkeypatch.setattr(findings, "MAX_SHOWN", 1)
    finance.upload(LINES[0], "3,w1,anna,withdrawal,12.05,EUR", "4,=1+1,anna,,5.00,EUR", "5,0099,anna,,6.00,EUR")
    rows = list(csv.DictReader(StringIO(download("csv").decode("utf-8-sig"))))
    assert [(row["Finding"], row["Id"], row["Amount (statement)"], row["Amount (ledger)"]) for row in rows] == [
        ("Missing", "d2", "", "500"),
        ("Not in ledger", "'=1+1", "5.00", ""),
        ("Not in ledger", "0099", "6.00", ""),
        ("Mismatched", "w1", "12.05", "12.50"),
    ]
    ids = load_workbook(BytesIO(download("xlsx"))).active["B"][1:]
    assert [(cell.value, cell.data_type) for cell in ids] == [(id, "s") for id in ("d2", "=1+1", "0099", "w1")]

    run = Reconciliation.objects.get()
    del run.findings["outside"]  # as version 1.0 kept it
    Reconciliation.objects.update(findings=run.findings, all_findings=b"")
    assert download("csv").count(b"\n") == 4 and "w1 line 3" in finance.read(run)
