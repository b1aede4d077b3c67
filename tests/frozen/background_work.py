"""What `test_background_work` runs on a frozen database, which holds no background work of its own."""

from datetime import datetime, timedelta
from uuid import uuid4

from django.core.management import call_command
from django.db import connection
from django.utils import timezone

from audit.certification.models import Pack
from audit.models import IntegrityCheck
from audit.monitor.follow import grade_rounds
from audit.monitor.models import GradedDay
from audit.reports.files.exports import write_due_exports
from audit.reports.models import Export, PlayDay, Position
from audit.reports.summaries.follow import summarise_everything
from core.events.models import Leaf
from core.jobs.models import Part
from core.jobs.queue import claim
from games.models import RuleVersion
from games.odds.models import Study
from operators.alerts.models import Mail
from operators.models import Operator
from operators.webhooks.collecting import collect_messages
from operators.webhooks.models import Webhook

MINUTE = timedelta(minutes=1)


def insert(table, **row):
    adapt = connection.ops.adapt_datetimefield_value
    values = [adapt(value) if isinstance(value, datetime) else value for value in row.values()]
    columns, marks = ", ".join(f'"{name}"' for name in row), ", ".join(["%s"] * len(row))
    connection.cursor().execute(f"INSERT INTO {table} ({columns}) VALUES ({marks})", values)


def add_as_1_0_0_would(operator, now, lease_end):
    """In each queue, an item that is due and one that is leased. Followers stand before the last three rounds."""
    settled = Leaf.objects.filter(operator_id=operator, event__kind="round.settled").order_by("-index")
    position = {"operator_id": operator.hex, "next_leaf": settled.values_list("index", flat=True)[2]}
    insert("monitor_position", **position, time_zone="Europe/Malta")
    insert("audit_watch", duty="patrol", leaves=123, fault="")
    part = {"job": uuid4().hex, "task": "", "arguments": "{}", "wanted_until": lease_end}
    for number, (lease, outcome) in enumerate([(None, None), (lease_end, None), (now, "{}")]):
        insert("spread_part", **part, taken_until=lease, outcome=outcome)
        insert("odds_study", digest=str(number), rules="{}", due_at=None if outcome else now, taken_until=lease)

    pack = {"rule_version_id": RuleVersion.objects.values_list("pk", flat=True)[0].hex, "archive": b"", "sha256": ""}
    export = {"operator_id": operator.hex, "report": "bets", "filters": "{}", "format": "csv", "file_name": ""}
    export |= {"expires_at": now + 99 * MINUTE, "rows": 0, "rows_written": 0, "size": 0}
    webhook = dict.fromkeys(["url", "last_error", "encrypted_secret", "encrypted_old_secret"], "") | position
    for tries, due_at in enumerate([now, lease_end]):
        request = {"id": uuid4().hex, "requested_by": "", "requested_at": now, "status": "waiting", "due_at": due_at}
        insert("alerts_mail", to="", subject="", body="", tries=tries, due_at=due_at)
        insert("certification_pack", **request, **pack, seed=tries, attempts=tries)
        insert("reports_export", **request, **export, attempt=tries)
        insert("webhooks_webhook", **webhook, id=uuid4().hex, kinds='["round.settled"]', free_at=due_at, created_at=now)


def upgrade():
    def claims(queue, moment):
        return len(list(iter(lambda: claim(queue.objects.all(), duration=MINUTE, now=moment), None)))

    def summarised_rounds():
        return sum(PlayDay.objects.filter(operator=operator).values_list("rounds", flat=True))

    operator, now = Position.objects.values_list("operator", flat=True).get(), timezone.now()
    lease_end, summarised = now + 30 * MINUTE, summarised_rounds()
    add_as_1_0_0_would(operator, now, lease_end)
    call_command("migrate", verbosity=0)

    moments = (lease_end - MINUTE / 2, lease_end)
    claimed = [[claims(queue, each) for each in moments] for queue in (Part, Study, Mail, Webhook, Pack, Export)]
    write_due_exports(clock=lambda: lease_end + MINUTE)
    collect_messages(now=now)
    summarise_everything()
    grade_rounds(operator=Operator.objects.get(pk=operator), now=now)
    return {
        "claimed": claimed,
        "exports": sorted(Export.objects.values_list("status", "tries")),
        "messages": [webhook.messages.count() for webhook in Webhook.objects.all()],
        "summarised_again": summarised_rounds() - summarised,
        "graded": sum(GradedDay.objects.values_list("rounds", flat=True)),
        "full_check": IntegrityCheck.objects.get(scope=IntegrityCheck.Scope.FULL).next_leaf,
    }
