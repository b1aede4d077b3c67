import json
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

WIN = {"rules": "acite", "cards": "TS 9H TD 8C", "bets": [{"id": "a", "seat": 1, "amount": 100}], "actions": "a:stand"}
WON = {
    "status": "settled",
    "dealer": "9H 8C",
    "bets": {"a": {"staked": 100, "returned": 200, "hands": ["TS TD"]}},
    "cards_used": 4,
}


@pytest.fixture
def deal(tmp_path):
    def run(content, *options):
        path, output = tmp_path / "rounds.jsonl", StringIO()
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        call_command("deal", str(path), *options, stdout=output)
        return output.getvalue()

    return run


def test_each_line_gets_a_line_in_order_whatever_its_outcome(deal):
    source = (Path(__file__).parents[2] / "conformance" / "rounds.jsonl").read_text()
    statuses = [json.loads(line)["status"] for line in deal(source, "--json").splitlines()]
    assert statuses == [json.loads(line)["expect"]["status"] for line in source.splitlines()]
    assert set(statuses) == {"settled", "waiting", "refused"}


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + json.dumps(WIN) + "\r\n\r\n",
        json.dumps(WIN).encode("utf-16"),
        json.dumps(WIN, indent=2),
        json.dumps([WIN]),
        json.dumps(WIN | {"rules": " Acite", "cards": " 10s, 9h  10d 8c ", "actions": " A : Stand "}),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_result(deal, content):
    assert json.loads(deal(content, "--json")) == WON


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{", "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ('{"cards": "TS", "cards": "9S"}', "'cards' is given twice"),
        ("7", "must be a JSON object"),
        (json.dumps(WIN | {"cards": "TS 9H TD"}), "needs more than 3 cards"),
        (json.dumps(WIN | {"cards": "TS 9H 1D 8C"}), "'1D' is not a card"),
        (json.dumps(WIN | {"actions": "b:stand"}), "one of the bets a"),
        (json.dumps(WIN | {"actions": "a:sit"}), "'sit' is none of"),
        (json.dumps(WIN | {"rules": {"preset": "acite", "decks": 0}}), "decks"),
        (json.dumps(WIN | {"bets": []}), "at least one bet"),
        (json.dumps(WIN | {"bets": WIN["bets"] * 2}), "two bets have the id"),
        *(
            (json.dumps(WIN | {"bets": [{"id": "a", "seat": 1, "amount": amount}]}), "amount")
            for amount in (0, -2, 101, 100.5, True, "100", 2**64)
        ),
    ],
    ids=lambda value: value[:40],
)
def test_a_line_that_cannot_be_played_is_named_by_its_number(deal, line, cause):
    with pytest.raises(CommandError, match=f"line 3: .*{cause}") as refusal:
        deal(f"{json.dumps(WIN)}\n\n{line}\n")
    assert refusal.value.returncode == 2


def test_people_are_told_the_totals_and_names_stay_text(deal):
    assert deal(json.dumps(WIN | {"name": "[red]case 7"})).splitlines() == [
        "[red]case 7: settled",
        "  dealer: 9H 8C (17)",
        "  a: TS TD (20); staked 100, returned 200",
    ]
