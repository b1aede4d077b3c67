import django.db.models.deletion
from django.db import migrations, models

import core.formats


class Migration(migrations.Migration):
    replaces = [("tables", "0001_initial")]

    dependencies = [("games", "0004_stops"), ("wallets", "0001_initial")]

    operations = [
        migrations.CreateModel(
            name="SpecialLimit",
            fields=[
                (
                    "id",
                    models.UUIDField(default=core.formats.new_id, editable=False, primary_key=True, serialize=False),
                ),
                (
                    "version",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="special", to="games.limitversion"
                    ),
                ),
                (
                    "table",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="special_limits", to="games.table"
                    ),
                ),
                (
                    "player",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="special_limits",
                        to="wallets.player",
                    ),
                ),
                ("starts_at", models.DateTimeField()),
                ("ends_at", models.DateTimeField(null=True)),
                (
                    "due_at",
                    models.DateTimeField(
                        db_index=True, help_text="When its start or end is next announced.", null=True
                    ),
                ),
                (
                    "closed_at",
                    models.DateTimeField(help_text="When it was cancelled, or its end was announced.", null=True),
                ),
                ("cancelled_by", models.CharField(blank=True, max_length=64)),
            ],
            options={
                "db_table": "tables_speciallimit",
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("ends_at__gt", models.F("starts_at")), ("ends_at__isnull", False)),
                            models.Q(("ends_at", None), ("player__isnull", False)),
                            _connector="OR",
                        ),
                        name="special_limit_ends",
                    )
                ],
            },
        ),
    ]
