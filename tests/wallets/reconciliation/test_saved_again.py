"""One true statement, laid out and saved in seeded mixes of the ways that people, Windows and spreadsheets have."""

import csv
import random
from datetime import UTC, date, datetime
from decimal import Decimal
from io import BytesIO, StringIO

import pytest
import time_machine
from babel.numbers import format_currency, format_decimal
from openpyxl import Workbook

from tests.rig.casino import by_test
from wallets.reconciliation.reconciling import reconcile
from wallets.reconciliation.statement import Hints

DAY, PLAYER = date(2026, 3, 25), "0b9d6c1e-52a7-4f08-9c3e-7a1f5d2e8b64"
TRANSFERS = [
    ("dep-001", "anna", 125_050),
    ("00042", "007", 100_000),
    ("4111111111111111", PLAYER, 1_234_567),
    ("wd 7", "anna", -1250),
    ("90211", PLAYER, -7),
]
HEADINGS = [
    ("Reference", "Player id", "Status", "Amount", "Debit", "Credit", "D/C"),
    ("TRANSACTION_ID", " user ", "STATE", "Amount (€)", "Debit (EUR)", "Credit (EUR)", "Dr/Cr"),
    ("Darījuma ID", "Spēlētājs", "Statuss", "Summa, EUR", "Debets", "Kredīts", "D/K"),
    ("Riferimento", "Giocatore", "Stato", "Importo （EUR）", "Dare", "Avere", "Segno"),
]
AS_TEXT = [
    str,
    lambda value: f"{value:.8f}",
    lambda value: f"{float(value) * (1 + 2**-52):.17g}",
    lambda value: f"{value:.8E}",
    lambda value: format_decimal(value, "#,##0.00", "de"),
    lambda value: format_decimal(value, "#,##0.00;#,##0.00-", "en"),
    lambda value: format_currency(value, "EUR", locale="lv"),
    lambda value: format_currency(value, "EUR", locale="en", format_type="accounting"),
]


def rows_of(transfers, chance, number):
    """`number` writes an amount."""
    id, player, status, amount, debit, credit, direction = chance.choice(HEADINGS)
    names, cells = chance.choice(
        [
            ([amount], lambda value: [number(value)]),
            ([amount], lambda value: [number(-value)]),
            ([amount, direction], lambda value: [number(abs(value)), "D" if value < 0 else "C"]),
            ([debit, credit], lambda value: [number(-value), ""] if value < 0 else ["-", number(value)]),
            ([debit, credit], lambda value: [number(min(value, 0 * value)), number(max(value, 0 * value))]),
        ]
    )
    spelt = chance.choice([str, lambda text: f" {text} ", lambda text: text.replace(PLAYER, PLAYER.upper())])
    lines = [
        [spelt(reference), spelt(who), chance.choice(["OK", "Completed"]), 'Card, "Visa"', *cells(Decimal(cents) / 100)]
        for reference, who, cents in transfers
    ]
    head = [id, player, status, "Note", *names]
    asides = [
        [""] * len(head),
        head,
        *(["", "", "", label, *cells(Decimal("10.00"))] for label in ("Sākuma atlikums", "Closing balance", "Total")),
    ]
    for aside in chance.sample(asides, chance.randint(0, 3)):
        lines.insert(chance.randint(0, len(lines)), aside)
    order = chance.sample(range(len(head)), len(head))
    return [["Lido, March"], []][: chance.randint(0, 2)] + [[row[at] for at in order] for row in (head, *lines)]


def as_csv(transfers, chance):
    text, quoting = StringIO(), chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    ends = chance.choice(["\n", "\r\n", "\r"])
    writer = csv.writer(text, delimiter=chance.choice(",;\t|"), lineterminator=ends, quoting=quoting)
    writer.writerows(rows_of(transfers, chance, chance.choice(AS_TEXT)))
    encoding = chance.choice(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1257"])
    return text.getvalue().translate(str.maketrans("（）−", "()-") if encoding == "cp1257" else {}).encode(encoding)


def as_xlsx(transfers, chance):
    book, saved, are_ids_numbers = Workbook(), BytesIO(), chance.random() < 0.5
    book.active.append(["A cover sheet"])
    sheet = book.create_sheet()
    for row in rows_of(transfers, chance, chance.choice([float, lambda value: float(value) + 0.1 - 0.1, *AS_TEXT])):
        sheet.append([int(cell) if are_ids_numbers and str(cell).isdigit() else cell for cell in row])
    book.save(saved)
    return saved.getvalue()


@pytest.mark.parametrize("save", [as_csv, as_xlsx])
def test_a_statement_is_read_alike_however_it_was_saved(casino, save):
    with time_machine.travel(datetime(2026, 3, 25, 12, tzinfo=UTC)):
        for reference, player, cents in TRANSFERS:
            move = casino.deposit if cents > 0 else casino.withdraw
            assert casino.put_player(player).ok and move(player, abs(cents), reference=reference).ok
    for seed in range(120):
        chance, transfers, wrong = random.Random(seed), list(TRANSFERS), []
        if seed % 2:  # one line is a cent out, or goes the other way
            reference, player, cents = transfers.pop(chance.randrange(len(transfers)))
            transfers.append((reference, player, cents + 1 if seed % 4 == 1 else -cents))
            wrong = [reference]
        options = {"file_name": "x", "operator": casino.operator, "first_day": DAY, "last_day": DAY, "hints": Hints()}
        result = reconcile(content=save(transfers, chance), **options, **by_test()).whole
        assert (result["lines"], result["missing"], result["extra"]) == (len(TRANSFERS), [], []), seed
        assert result["ok"] == (not wrong), seed
        if seed % 4 == 1:
            assert [each["statement"]["amount"] for each in result["different"]] == [abs(transfers[-1][2])], seed
