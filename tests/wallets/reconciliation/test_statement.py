"""Files as finance staff save them."""

from datetime import datetime
from decimal import Decimal
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from core.errors import Refusal
from core.money import format_money
from wallets.reconciliation.amounts import amount_of, currency_of
from wallets.reconciliation.statement import Hints, read_statement

CLEAN = "Transaction id,Player,Amount,Currency\nd-1,Zoë,1250.50,EUR\n42,boris,-7.00,EUR\n"
LINES = [("d-1", "Zoë", Decimal("1250.5"), "EUR"), ("42", "boris", Decimal(-7), "EUR")]


def read(content, **hints):
    lines = read_statement(content.encode() if isinstance(content, str) else content, Hints(**hints))
    return [(next(iter(line.ids.values())).text, line.player, line.value, line.currency_or("")) for line in lines]


def workbook(**sheets):
    book, saved = Workbook(), BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "Old" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(saved)
    return saved.getvalue()


SAVED = {
    "clean": CLEAN,
    "a byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "UTF-16 with no byte-order mark": CLEAN.encode("utf-16-le"),
    "big-endian UTF-16 with no byte-order mark": CLEAN.encode("utf-16-be"),
    "a spreadsheet's binary noise": CLEAN.replace("1250.50", "1250.5000000000002").replace("7.00", "6.99999999999977"),
    "balance rows": "Atsauce;Spēlētājs;Summa;Valūta\n;Sākuma atlikums;0.00\nd-1;Zoë;1250.5;EUR\n42;boris;-7;EUR\n"
    "Beigu atlikums;;1243.50\n;Saldo 31.03.2026;1243.50\nBalance c/f;;1243.50\n",
    "a column of D and C": "Ref,Player,Amount (€),D/C\nd-1,Zoë,1250.50,C\n42,boris,7.00,D\n",
    "Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "semicolons": "sep=;\nID transazione;Giocatore;Importo;Valuta\nd-1;Zoë;1.250,50;eur\n42;boris;7,00-;€\n",
    "Latvian": "Darījuma ID;Spēlētājs;Summa, EUR\nd-1;Zoë;1\u00a0250,50\n42;boris;−7\n",
    "titles and totals": f"Lido, March\nPrinted:,1 April\n,,,\n{CLEAN},,,\nTotal,,1243.50,EUR\n,,1243.50,\nThe end\n",
    "all in one column": "".join(f'"{line}"\n' for line in CLEAN.splitlines()),
    "padding and exponents": CLEAN.replace("boris", "boris\0\0").replace("1250.50", "1.2505E+03"),
    "two pages": CLEAN.replace("42,", "Transaction id,Player,Amount,Currency\n42,"),
    "accounting": 'ref,user,amount\n d-1 , Zoë ,"€1,250.50"\n"=""42""",boris,(€7.00)\n',
    "debit and credit": "Reference,Player,Debit (EUR),Credit (EUR)\nd-1,Zoë,-,1250.50\n'42,boris,7,\n",
    "a workbook": workbook(
        Summary=[["Player", "Amount"], ["Zoë", 1250.5]],
        March=[
            [],
            [None, "March"],
            [None, "Date", "Transaction ID", "Player", "Amount (€)"],
            [None, datetime(2026, 3, 1), "d-1", "Zoë", 1250.4999999999998],  # noqa: DTZ001
            [None, None, 42, "boris", "-7,00"],
            [None, "Total", None, None, "=SUM(E4:E5)"],
        ],
        Old=[["Id", "Amount"], ["d-0", 1]],
    ),
}


@pytest.mark.parametrize("how", SAVED)
def test_each_way_of_saving_gives_the_same_lines(how):
    assert read(SAVED[how]) == LINES


@given(st.integers(-(10**13), 10**13), st.sampled_from(["en", "it", "lv", "de_CH", "en_IN"]))
def test_an_amount_reads_back_as_each_locale_writes_it(amount, locale):
    value, sign, _ = amount_of(format_money(amount, "EUR", locale), "", is_stated=False)
    assert (value, currency_of(sign)) == (Decimal(amount) / 100, "EUR")


@pytest.mark.parametrize(
    ("written", "value", "currency"),
    [
        ("0E-8", "0", ""),
        ("5.55E-17", "0", ""),
        ("1.250E+3", "1250", ""),
        ("40,00 zł", "40", "PLN"),
        ("-1 040,50 Kč", "-1040.5", "CZK"),
        ("R$ 12,50", "12.5", "BRL"),
        ("12,50 lei", "12.5", "RON"),
        ("kr.50", "50", "DKK"),
        ("EUR .50", "0.5", "EUR"),
        ("CHF 12.-", "12", "CHF"),
        ("€ -", "0", "EUR"),
        ("12 IDR", "12", "IDR"),
        ("12.50 DR", "-12.5", ""),
    ],
)
def test_amounts_as_programs_and_countries_write_them(written, value, currency):
    [line] = read_statement(f"id;amount\na;{written}".encode(), Hints())
    assert (line.value, bool(line.symbol), line.currency_or(currency)) == (Decimal(value), bool(currency), currency)


@pytest.mark.parametrize(
    ("text", "page", "expected"),
    [
        ("id;player;amount\na;anna;£40.00", "cp1252", ("a", "anna", 40, "GBP")),
        ("id;player;amount\na;anna;40,00\u00a0zł", "cp1250", ("a", "anna", 40, "PLN")),
        ("Darījuma ID;Spēlētājs;Summa (€)\n;Sākuma atlikums;0\na;anna;40", "cp1257", ("a", "anna", 40, "EUR")),
    ],
)
def test_a_windows_file_needs_no_stated_encoding_for_its_headings_and_signs(text, page, expected):
    assert read(text.encode(page)) == [expected]


DESCRIPTIONS = {
    "cp1250": ["Šťastný", "Źródło", "Wpłata"],
    "cp1251": ["Пополнение счёта банковской картой", "Иван Петров"],
    "cp1253": ["Κατάθεση", "Ανάληψη"],
    "cp1257": ["Šķēle", "Jānis Bērziņš"],
    "mac-roman": ["Città", "François", "Åsa", "Éé"],
    **{encoding: ["é", "Иван", "王伟", "x"] for encoding in ("utf-8", "utf-16", "utf-16-le", "utf-16-be")},
}


@pytest.mark.parametrize("encoding", DESCRIPTIONS)
@given(st.data())
def test_no_encoding_is_asked_for_where_only_a_description_is_accented(encoding, data):
    words, sign = st.sampled_from(DESCRIPTIONS[encoding]), data.draw(st.sampled_from(["", " €"]))
    title, notes = data.draw(st.lists(words, max_size=2)), data.draw(st.lists(words, min_size=1, max_size=30))
    lines = [*title, "id;text;amount", *(f"D{number};{note};1250,50{sign}" for number, note in enumerate(notes))]
    content = data.draw(st.sampled_from(["\n", "\r\n"])).join(lines).encode(encoding)
    assert read(content) == [(f"D{n}", "", Decimal("1250.5"), "EUR" if sign else "") for n in range(len(notes))]


@pytest.mark.parametrize(
    "label",
    [
        *("Initial balance", "Account balance", "Available balance:", "Opening bal.", "OPENING_BALANCE"),
        *("Saldo precedente", "Saldo contabile iniziale", "Saldo otwarcia", "Beginsaldo", "Pieejamais atlikums"),
        *("Kontostand am 01.12.2026", "Balance as of 1 December 2026 (EUR)", "Brought forward"),
    ],
)
def test_a_balance_row_is_no_line(label):
    for row in (f";;{label}", f"-;-;{label}", f"N/A;;{label}", f"n.a.;{label};", f"{label};-;"):
        assert read(f"id;player;text;amount\n{row};5.00\na;anna;;1") == [("a", "anna", 1, "")], row


def test_money_that_moved_is_not_mistaken_for_a_balance():
    rows = [";Balance transfer;", "-;Rettifica saldo;", ";Deposit to balance;", ";To main balance;deposit", "-;;"]
    rows += ["BAL-1;;", "balance-7;;", "a;Account balance;", ";Saldokorrektur;", "N/A;Negative balance write-off;"]
    assert len(read("id;text;type;amount\n" + "\n".join(f"{row};5.00" for row in rows))) == len(rows)


def test_other_amounts_or_the_user_settle_what_a_mark_means():
    def first(amounts, **hints):
        return read("id;amount\n" + "\n".join(f"a;{each}" for each in amounts), **hints)[0][2]

    assert [first(["1.000", other]) for other in ("2,50", "2.50", "1.000.000")] == [1000, 1, 1000]
    assert [first(["1.000"], decimal_mark=mark) for mark in ",."] == [1000, 1]
    for amounts in (["1.000"], ["1.000", "5"], ["1.000", "2,50", "2.50"]):
        with pytest.raises(Refusal, match=r"line 2: '1\.000' can be read in two ways"):
            first(amounts)


def test_a_line_is_not_mistaken_for_a_total():
    assert len(read("id,player,amount\n,1007,1\n,,1")) == 1
    assert len(read("id,text,amount\n,Balance adjustment,1\n,Closing balance,1")) == 1
    lines = read("date,id,amount\n2026-03-01,sum-001,1\n01.03.2026,,2\n,Total:,3\n")
    assert [(id, amount) for id, _, amount, _ in lines] == [("sum-001", 1), ("", 2)]


def test_unusual_headings_can_be_named():
    unusual = CLEAN.replace("Transaction id", "Beleg").replace("Amount", "Wert")
    assert read(unusual, columns={"id": "beleg", "amount": "WERT"}) == LINES


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ("", "It is empty"),
        ("Beleg;Wert\na;1", "One row has 'Beleg', 'Wert'"),
        ("id,amount,amount\na,1,2", "line 1: two columns are named 'amount'"),
        ("id,amount\na,12,50", "line 2 has more cells"),
        ("id,amount,player\na,,anna", "line 2: the amount is empty"),
        ("id,amount\na,#REF!", "line 2: '#REF!' is not an amount"),
        ('id,amount\na,1\n"b,2\nc,3', "line 3: a quotation mark is never closed"),
        ("id,amount,player\na,1,1.23457E+15", "line 2: a spreadsheet has rounded the id"),
        ("id,amount\na,12 50", "line 2: '12 50' is not an amount"),
        ("id,amount\na,-(1)", "is not an amount"),
        ("id,amount\na,12 apples", "is not an amount"),
        ("id,amount,d/c\na,1,X", "line 2: 'X' is neither a debit nor a credit"),
        ("id,amount,currency\na,£1,EUR", "line 2: the amount is in GBP"),
        (b"\xd0\xcf\x11\xe0\0", "old .xls"),
        (SAVED["a workbook"][:500], "cannot be opened as .xlsx"),
    ],
    ids=lambda each: each if isinstance(each, str) and "\n" not in each else "",
)
def test_what_cannot_be_read_is_refused_by_line(content, fault):
    with pytest.raises(Refusal, match=fault):
        read(content)


def test_a_small_file_cannot_unpack_into_a_huge_one():
    with ZipFile(saved := BytesIO(workbook(March=[["Id", "Amount"]])), "a", ZIP_DEFLATED, compresslevel=1) as book:
        book.writestr("padding", bytes(31 * 2**20))
    with pytest.raises(Refusal, match="too large when unpacked"):
        read(saved.getvalue())
