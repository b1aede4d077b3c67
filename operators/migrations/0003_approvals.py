import django.db.models.deletion
from django.db import migrations, models

import core.formats


class Migration(migrations.Migration):
    replaces = [("approvals", "0001_initial")]

    dependencies = [("operators", "0002_alerts")]

    operations = [
        migrations.CreateModel(
            name="Approval",
            fields=[
                (
                    "id",
                    models.UUIDField(default=core.formats.new_id, editable=False, primary_key=True, serialize=False),
                ),
                (
                    "operator",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="approvals",
                        to="operators.operator",
                    ),
                ),
                ("kind", models.CharField(max_length=32)),
                ("title", models.CharField(max_length=300, verbose_name="request")),
                (
                    "changes",
                    models.JSONField(help_text="What the second person reads: rows of a label, the old and the new."),
                ),
                ("payload", models.JSONField(help_text="What the kind needs to make the change.")),
                ("fingerprint", models.CharField(help_text="A hash of the kind and the payload.", max_length=64)),
                (
                    "basis",
                    models.CharField(help_text="A hash of the state of things when it was asked for.", max_length=64),
                ),
                (
                    "link",
                    models.CharField(blank=True, help_text="The path of the page that it concerns.", max_length=500),
                ),
                ("reason", models.CharField(max_length=500)),
                ("requested_by", models.CharField(max_length=64)),
                ("requested_at", models.DateTimeField(verbose_name="asked")),
                ("expires_at", models.DateTimeField(verbose_name="lapses")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Waiting"),
                            ("approved", "Approved"),
                            ("rejected", "Rejected"),
                            ("withdrawn", "Withdrawn"),
                            ("stale", "Stale"),
                        ],
                        default="pending",
                        max_length=9,
                    ),
                ),
                ("decided_by", models.CharField(blank=True, max_length=64)),
                ("decided_at", models.DateTimeField(null=True, verbose_name="decided")),
                ("note", models.CharField(blank=True, max_length=500)),
            ],
            options={
                "db_table": "approvals_approval",
                "indexes": [
                    models.Index(fields=["operator", "requested_at"], name="approval_by_time"),
                    models.Index(fields=["decided_at"], name="approval_by_decision"),
                ],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("status", "pending")),
                        fields=("operator", "fingerprint"),
                        name="approval_asked_once",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("decided_by", models.F("requested_by")), ("status", "approved"), _negated=True
                        ),
                        name="four_eyes",
                    ),
                ],
            },
        ),
    ]
