import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import events.formats


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("approvals", "0001_initial"),
        ("games", "0005_back_office_indexes"),
        ("operators", "0003_origins_and_key_addresses"),
        ("wallets", "0005_back_office_indexes"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Dispute",
            fields=[
                (
                    "id",
                    models.UUIDField(default=events.formats.new_id, editable=False, primary_key=True, serialize=False),
                ),
                ("number", models.PositiveIntegerField(help_text="Counts the operator's cases, from 1.")),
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
                    "due_on",
                    models.DateField(
                        help_text="The last day for an answer, in the operator's time zone.", verbose_name="due"
                    ),
                ),
                ("opened_at", models.DateTimeField(verbose_name="opened")),
                ("decided_at", models.DateTimeField(null=True, verbose_name="decided")),
                ("adjustments", models.ManyToManyField(related_name="disputes", to="wallets.adjustment")),
                (
                    "approval",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="approvals.approval",
                    ),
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
                    "player",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="disputes", to="wallets.player"
                    ),
                ),
                ("rounds", models.ManyToManyField(related_name="disputes", to="games.round")),
            ],
        ),
        migrations.CreateModel(
            name="Note",
            fields=[
                (
                    "id",
                    models.UUIDField(default=events.formats.new_id, editable=False, primary_key=True, serialize=False),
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
                (
                    "dispute",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="notes", to="disputes.dispute"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="dispute",
            name="ruling",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="disputes.note"
            ),
        ),
        migrations.AddConstraint(
            model_name="note",
            constraint=models.UniqueConstraint(
                condition=models.Q(("kind", "complaint")), fields=("dispute",), name="one_complaint"
            ),
        ),
        migrations.AddIndex(
            model_name="dispute",
            index=models.Index(
                condition=models.Q(("status", "open")), fields=["operator", "due_on"], name="open_dispute"
            ),
        ),
        migrations.AddConstraint(
            model_name="dispute",
            constraint=models.UniqueConstraint(fields=("operator", "number"), name="dispute_of_operator"),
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
