import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import core.formats


class Migration(migrations.Migration):
    replaces = [("disputes", "0001_initial")]

    dependencies = [
        ("audit", "0003_certification"),
        ("games", "0001_initial"),
        ("operators", "0001_initial"),
        ("operators", "0003_approvals"),
        ("wallets", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Dispute",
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
                        related_name="disputes",
                        to="operators.operator",
                    ),
                ),
                ("number", models.PositiveIntegerField(help_text="Counts the operator's cases, from 1.")),
                (
                    "player",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="disputes", to="wallets.player"
                    ),
                ),
                (
                    "reference",
                    models.CharField(
                        blank=True, help_text="The operator's own, such as a ticket number.", max_length=255
                    ),
                ),
                (
                    "language",
                    models.CharField(choices=[("en", "English"), ("it", "Italian"), ("lv", "Latvian")], max_length=2),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("rejected", "Rejected"),
                            ("refunded", "Refunded"),
                            ("voided", "Voided"),
                        ],
                        default="open",
                        max_length=8,
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "due_on",
                    models.DateField(
                        help_text="The last day for an answer, in the operator's time zone.", verbose_name="due"
                    ),
                ),
                (
                    "approval",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="operators.approval",
                    ),
                ),
                ("opened_at", models.DateTimeField(verbose_name="opened")),
                ("decided_at", models.DateTimeField(null=True, verbose_name="decided")),
                ("rounds", models.ManyToManyField(related_name="disputes", to="games.round")),
                ("adjustments", models.ManyToManyField(related_name="disputes", to="wallets.adjustment")),
            ],
            options={
                "db_table": "disputes_dispute",
                "indexes": [
                    models.Index(
                        condition=models.Q(("status", "open")), fields=["operator", "due_on"], name="open_dispute"
                    )
                ],
                "constraints": [models.UniqueConstraint(fields=("operator", "number"), name="dispute_of_operator")],
            },
        ),
        migrations.CreateModel(
            name="Note",
            fields=[
                (
                    "id",
                    models.UUIDField(default=core.formats.new_id, editable=False, primary_key=True, serialize=False),
                ),
                (
                    "dispute",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="notes", to="audit.dispute"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("complaint", "Complaint"),
                            ("note", "Note"),
                            ("ruling", "Ruling"),
                            ("reopening", "Reopening"),
                        ],
                        max_length=9,
                    ),
                ),
                ("text", models.TextField(blank=True, help_text="Empty once erased.")),
                (
                    "salt",
                    models.CharField(
                        blank=True, help_text="Erased with the text, so nobody can guess that.", max_length=32
                    ),
                ),
                ("author", models.CharField(max_length=64)),
                ("written_at", models.DateTimeField()),
            ],
            options={
                "db_table": "disputes_note",
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("kind", "complaint")), fields=("dispute",), name="one_complaint"
                    )
                ],
            },
        ),
        migrations.AddField(
            model_name="dispute",
            name="ruling",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="audit.note"
            ),
        ),
        migrations.AddConstraint(
            model_name="dispute",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("decided_at", None), ("ruling", None), ("status", "open")),
                    models.Q(
                        models.Q(("status", "open"), _negated=True),
                        ("decided_at__isnull", False),
                        ("ruling__isnull", False),
                    ),
                    _connector="OR",
                ),
                name="decided_with_a_ruling",
            ),
        ),
    ]
