import django.db.models.deletion
from django.db import migrations, models

import core.formats


class Migration(migrations.Migration):
    replaces = [("alerts", "0001_initial")]

    dependencies = [("operators", "0001_initial")]

    operations = [
        migrations.CreateModel(
            name="Alert",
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
                        related_name="alerts",
                        to="operators.operator",
                    ),
                ),
                ("key", models.CharField(help_text="Names the cause, so that it is raised only once.", max_length=200)),
                (
                    "severity",
                    models.CharField(choices=[("warning", "Warning"), ("critical", "Critical")], max_length=8),
                ),
                ("title", models.CharField(max_length=200)),
                ("detail", models.TextField(blank=True)),
                (
                    "link",
                    models.CharField(
                        blank=True, help_text="The path of the page on which to deal with it.", max_length=500
                    ),
                ),
                ("raised_at", models.DateTimeField(verbose_name="raised")),
                ("resolved_at", models.DateTimeField(null=True, verbose_name="resolved")),
                ("resolved_by", models.CharField(blank=True, max_length=64)),
            ],
            options={
                "db_table": "alerts_alert",
                "indexes": [models.Index(fields=["operator", "raised_at"], name="alert_by_time")],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("resolved_at", None)), fields=("operator", "key"), name="alert_open_once"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Mail",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("to", models.EmailField(max_length=254)),
                ("subject", models.CharField(max_length=250)),
                ("body", models.TextField()),
                ("tries", models.PositiveSmallIntegerField(default=0)),
                ("due_at", models.DateTimeField(db_index=True)),
            ],
            options={"db_table": "alerts_mail"},
        ),
    ]
