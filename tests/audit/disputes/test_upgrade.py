"""Disputes that release 1.0.0 stored keep their meaning."""

import json
import lzma

import pytest

from tests.frozen.freeze import FROZEN, SETTINGS, restore
from tests.rig.installation import Installation

# Of the frozen database's two disputes, the first is rejected and the second is open. The first gets each status.
UPGRADE = """
import json
from django.core.management import call_command
from django.db import connection
from audit.disputes.models import Dispute
from wallets.protection.models import WaitingErasure

with connection.cursor() as cursor:
    cursor.execute("UPDATE operators_operator SET time_zone = 'Europe/Riga'")
    cursor.execute("UPDATE disputes_dispute SET opened_at = '2026-12-24 22:30:00'")
    cursor.execute("UPDATE disputes_dispute SET status = %s WHERE number = 1", [{status!r}])
    cursor.execute("UPDATE wallets_player SET erased_at = '2027-01-01 00:00:00', name = '', email = '', country = ''")
    due = [str(day) for day, in cursor.execute("SELECT due_on FROM disputes_dispute ORDER BY number").fetchall()]
call_command("migrate", verbosity=0)
rows = Dispute.objects.order_by("number").values_list("status", "outcome", "received_on", "due_on")
is_erased_again = set(WaitingErasure.objects.values_list("player")) == set(Dispute.objects.values_list("player"))
print(json.dumps([due, list(rows), is_erased_again], default=str))
"""


@pytest.mark.drill
@pytest.mark.parametrize(
    ("vendor", "status", "outcome"),
    [
        ("sqlite", "rejected", "rejected"),
        ("sqlite", "voided", "upheld"),
        pytest.param("postgresql", "refunded", "upheld", marks=pytest.mark.postgresql),
    ],
)
def test_each_dispute_gets_the_outcome_and_the_day_that_its_pdf_gave(tmp_path, vendor, status, outcome):
    with Installation(tmp_path, vendor, **SETTINGS) as site:
        restore(site, lzma.decompress((FROZEN / "1.0.0" / f"{vendor}.xz").read_bytes()))
        printed = site.command("shell", "--no-imports", "-c", UPGRADE.format(status=status)).stdout
    due, rows, is_erased_again = json.loads(printed)
    assert is_erased_again
    assert rows == [[status, outcome, "2026-12-25", due[0]], ["open", "", "2026-12-25", due[1]]]
