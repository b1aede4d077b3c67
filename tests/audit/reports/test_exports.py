import csv
from datetime import datetime, timedelta
from io import BytesIO, StringIO

import pytest
from django.core.management import CommandError, call_command
from django.test import Client
from django.utils import timezone
from openpyxl import load_workbook

from audit.reports.files import exports, formats, writing
from audit.reports.models import Export, ExportPart
from config.tasks import TASKS
from core.events.models import Event
from tests.rig.hands import LOSE, play

PATH = "/v1/operator/reports/exports"
NAMES = ["=1+1", "<b>x</b>", "007", "-2", "@SUM(A1)", "'quoted", "https://example.com", "{=1+1}", "<r>&</r>", "Acīte"]


def ask(casino, report="bets", format="csv", **filters):
    return casino.call("POST", PATH, {"report": report, "format": format} | filters)


def content(casino, export):
    response = Client().get(f"{PATH}/{export['id']}/file", headers={"Authorization": f"Bearer {casino.secret}"})
    assert response.status_code == 200
    return b"".join(response.streaming_content)


def csv_rows(data):
    assert data.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(StringIO(data.decode("utf-8-sig"))))


def sheet_rows(data):
    headings, *rows = load_workbook(BytesIO(data)).worksheets[0].rows
    return [{heading.value: cell for heading, cell in zip(headings, row, strict=True)} for row in rows]


@pytest.fixture
def large(casino, anna, monkeypatch):
    """An export that waits for the worker."""
    monkeypatch.setattr(exports, "MAX_ROWS_AT_ONCE", 2)
    monkeypatch.setattr(exports, "PART_BYTES", 100)
    monkeypatch.setattr(writing, "PROGRESS_ROWS", 1)
    for _ in range(4):
        play(anna)
    return ask(casino).ok


def test_files_hold_real_numbers_in_major_units_and_real_dates(casino):
    for currency in ("EUR", "JPY", "KWD"):
        play(casino.seat("anna", currency=currency), 1250, LOSE)
    rows = csv_rows(content(casino, ask(casino, "performance").ok))
    assert [(row["To"], row["Staked"]) for row in rows] == [("2026-03-01", each) for each in ("12.50", "1250", "1.250")]

    rows = sheet_rows(content(casino, ask(casino, "performance", "xlsx").ok))
    staked = [(row["Staked"].value, row["Staked"].number_format) for row in rows]
    assert staked == [(12.5, "#,##0.00"), (1250, "#,##0"), (1.25, "#,##0.000")]
    assert (rows[0]["To"].value, rows[0]["RTP, % of initial bets"].value) == (datetime.fromisoformat("2026-03-01"), 0)

    bet = sheet_rows(content(casino, ask(casino, "bets", "xlsx").ok))[0]
    assert (bet["Ended (Europe/Rome)"].value.hour, bet["Ended (UTC)"].value.hour) == (13, 12)


def test_names_stay_text(casino, report):
    for name in NAMES:
        play(casino.seat(name))
    assert sorted(bet["player_id"] for bet in report("bets")) == sorted(NAMES)

    cells = [row["Player"] for row in sheet_rows(content(casino, ask(casino, format="xlsx").ok))]
    assert sorted((cell.value, cell.data_type, cell.hyperlink) for cell in cells) == [
        (n, "s", None) for n in sorted(NAMES)
    ]

    written = [row["Player"] for row in csv_rows(content(casino, ask(casino).ok))]
    assert not [text for text in written if text[0] in "=+-@"]
    assert sorted(text.removeprefix("'") for text in written) == sorted(NAMES)


def test_an_empty_file_says_no_activity_and_is_an_event_like_any_other(casino):
    assert csv_rows(content(casino, ask(casino, "performance").ok))[0]["From"] == "No activity"
    assert sheet_rows(content(casino, ask(casino, "liability", "xlsx").ok))[0]["From"].value == "No activity"
    event = Event.objects.filter(kind="report.exported").earliest("pk")
    assert event.body == {"report": "performance", "format": "csv", "from": "2026-03-01", "to": "2026-03-01"}
    assert event.actor == casino.operator.keys.get().actor


def test_rows_past_the_end_of_a_sheet_go_on_in_the_next(casino, anna, monkeypatch):
    monkeypatch.setattr(formats, "MAX_SHEET_ROWS", 2)
    for _ in range(3):
        play(anna)
    book = load_workbook(BytesIO(content(casino, ask(casino, format="xlsx").ok)))
    assert [(sheet.title, sheet.max_row) for sheet in book][:2] == [("Bets by round", 3), ("Bets by round 2", 2)]


def test_the_worker_writes_a_large_export_and_shows_its_progress(casino, large):
    assert (large["status"], large["rows"], large["file_url"]) == ("waiting", 4, None)
    assert casino.get(f"{PATH}/{large['id']}/file").refusal == (409, "export_not_ready")
    seen = set()

    def clock():
        seen.add(Export.objects.get().percent)
        return timezone.now()

    exports.write_due_exports(clock=clock)
    assert sorted(seen) == [0, 25, 50, 75, 99, 100]
    assert casino.get(f"{PATH}/{large['id']}").ok["file_url"].endswith(f"{large['id']}/file")
    assert len(csv_rows(content(casino, large))) == 4


def test_a_worker_that_stalls_is_replaced_and_cannot_spoil_the_file(casino, large):
    def clock():
        if ExportPart.objects.count() == 1 and Export.objects.get().tries == 1:
            exports.write_due_exports(clock=lambda: timezone.now() + timedelta(minutes=6))
        return timezone.now()

    exports.write_due_exports(clock=clock)
    assert Export.objects.get().tries == 2
    assert len(csv_rows(content(casino, large))) == 4


def test_an_export_that_cannot_be_written_fails_and_does_not_block_the_next(casino, large):
    Export.objects.update(filters={"table": "gone"})
    second = ask(casino).ok
    TASKS["write_exports"]()
    assert [casino.get(f"{PATH}/{each['id']}").ok["status"] for each in (large, second)] == ["failed", "ready"]


def test_only_so_many_exports_wait(casino, large, monkeypatch):
    monkeypatch.setattr(exports, "MAX_WAITING", 1)
    assert ask(casino).refusal == (409, "too_many_exports")


def test_a_file_is_its_operators_alone_and_goes_after_a_day(casino, rival, at):
    path = f"{PATH}/{ask(casino).ok['id']}"
    assert rival.get(path).refusal == rival.get(f"{path}/file").refusal == (404, "export_not_found")
    at("2026-03-02 12:00Z")
    TASKS["write_exports"]()
    assert casino.get(path).refusal == (404, "export_not_found")
    assert not ExportPart.objects.exists()


def test_a_filter_that_the_report_lacks_is_refused(casino):
    assert ask(casino, "liability", table="european").body["errors"][0]["field"] == "table"


def test_the_command_prints_what_the_api_answers_and_writes_files(casino, anna, command, report, tmp_path):
    play(anna, 1250, LOSE)
    code, printed = command("report", "performance", "--from", "2026-01-01", "--to", " 2026-12-31", "--by", "Table")
    assert (code, printed["results"]) == (0, report(by="table"))
    call_command("report", "liability", stdout=(words := StringIO()))
    assert "€87.50" in words.getvalue()

    assert command("report", "bets", "--out", tmp_path / "March.XLSX")[1]["rows"] == 1
    assert sheet_rows((tmp_path / "March.XLSX").read_bytes())[0]["Staked"].value == 12.5
    assert Event.objects.get(kind="report.exported").actor == "command"


def test_the_command_names_what_is_wrong(casino, rival, command, tmp_path):
    for arguments, named in [
        ([], "lido, rival"),
        (["--operator", "lido", "--from", "1 March"], "from"),
        (["--operator", "lido", "--out", tmp_path / "a.pdf"], ".csv or .xlsx"),
        (["--operator", "lido", "--out", tmp_path / "missing" / "a.csv"], "No such file"),
    ]:
        with pytest.raises(CommandError, match=named) as refused:
            command("report", "performance", *arguments)
        assert refused.value.returncode == 2
    assert not Event.objects.filter(kind="report.exported").exists()
