import pytest
from django.core.management import CommandError

from games.tables.terms import terms_of
from operators.models import Operator

LEAST = ("setup", "--name", "Lido", "--manager", "mara@example.com", "--compliance", "karl@example.com")


def test_setup_reads_its_options_as_people_type_them(db, command):
    typed = (
        "--time-zone",
        "europe/rome",
        "--currencies",
        "eur,",
        "jpy",
        "--tables",
        "European",
        "--jurisdiction",
        "Malta",
    )
    code, result = command(*LEAST, *typed, "--limits", "eur", "0,50", "1 000")
    operator = Operator.objects.get(slug=result["operator"])
    assert (code, operator.time_zone, operator.jurisdiction) == (0, "Europe/Rome", "malta")
    limits = terms_of(operator.tables.get()).limits
    assert {key: (each.min_bet, each.max_bet) for key, each in limits.items()} == {
        "EUR": (50, 100_000),
        "JPY": (100, 50_000),
    }
    assert [each["role"] for each in result["invitations"]] == ["manager", "compliance"]


@pytest.mark.parametrize(
    ("options", "fault"),
    [
        (("--compliance", "MARA@example.com"), "another person"),
        (("--manager", "mara"), "manager: 'mara' is not an email"),
        (("--tables", "vegas"), "tables: 'vegas' is none of"),
        (("--limits", "EUR", "1", "1.000"), "ambiguous"),
        (("--limits", "USD", "1", "5"), "USD is not one of"),
        (("--limits", "EUR", "1.02", "5"), "multiple of €0.10"),
    ],
)
def test_a_bad_option_is_named_and_nothing_is_created(db, command, options, fault):
    with pytest.raises(CommandError, match=fault) as error:
        command(*LEAST, *options)
    assert error.value.returncode == 2
    assert not Operator.objects.exists()
