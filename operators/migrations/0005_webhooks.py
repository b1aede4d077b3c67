import django.db.models.deletion
from django.db import migrations, models

import core.formats


class Migration(migrations.Migration):
    replaces = [("webhooks", "0001_initial")]

    dependencies = [("operators", "0004_staff")]

    operations = [
        migrations.CreateModel(
            name="Webhook",
            fields=[
                (
                    "id",
                    models.UUIDField(default=core.formats.new_id, editable=False, primary_key=True, serialize=False),
                ),
                (
                    "operator",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="webhooks", to="operators.operator"
                    ),
                ),
                ("url", models.CharField(max_length=500, verbose_name="address")),
                ("kinds", models.JSONField(help_text="With none, every kind.")),
                ("encrypted_secret", models.TextField(editable=False)),
                ("encrypted_old_secret", models.TextField(blank=True, editable=False)),
                ("old_secret_ends_at", models.DateTimeField(null=True, verbose_name="old secret signs until")),
                (
                    "next_leaf",
                    models.BigIntegerField(help_text="Every event before this one has its message, if it needs one."),
                ),
                ("free_at", models.DateTimeField(help_text="Until then a sender has it, or it rests after a failure.")),
                ("failing_since", models.DateTimeField(null=True)),
                ("last_error", models.CharField(blank=True, max_length=300)),
                ("created_at", models.DateTimeField(verbose_name="added")),
            ],
            options={"db_table": "webhooks_webhook"},
        ),
        migrations.CreateModel(
            name="Message",
            fields=[
                (
                    "id",
                    models.UUIDField(default=core.formats.new_id, editable=False, primary_key=True, serialize=False),
                ),
                (
                    "webhook",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="messages",
                        to="operators.webhook",
                    ),
                ),
                ("kind", models.CharField(max_length=48)),
                ("body", models.TextField(help_text="Byte for byte as it is signed and sent.")),
                (
                    "state",
                    models.CharField(
                        choices=[("pending", "Waiting"), ("delivered", "Delivered"), ("failed", "Given up")],
                        default="pending",
                        max_length=12,
                    ),
                ),
                ("tries", models.PositiveIntegerField(default=0)),
                ("last_error", models.CharField(blank=True, max_length=300)),
                ("queued_at", models.DateTimeField(verbose_name="queued")),
                ("due_at", models.DateTimeField(null=True, verbose_name="next try")),
            ],
            options={
                "db_table": "webhooks_message",
                "indexes": [
                    models.Index(
                        condition=models.Q(("state", "pending")), fields=["webhook", "due_at"], name="message_by_due"
                    ),
                    models.Index(fields=["webhook", "state", "queued_at"], name="message_by_state"),
                ],
            },
        ),
    ]
