import django.db.models.deletion
from django.db import migrations, models

import core.formats


class Migration(migrations.Migration):
    replaces = [("stops", "0001_initial")]

    dependencies = [("games", "0003_odds"), ("operators", "0001_initial"), ("wallets", "0001_initial")]

    operations = [
        migrations.CreateModel(
            name="Stop",
            fields=[
                (
                    "id",
                    models.UUIDField(default=core.formats.new_id, editable=False, primary_key=True, serialize=False),
                ),
                (
                    "operator",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="stops", to="operators.operator"
                    ),
                ),
                (
                    "table",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="stops", to="games.table"
                    ),
                ),
                (
                    "player",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="stops",
                        to="wallets.player",
                    ),
                ),
                ("reason", models.CharField(max_length=500)),
                ("stopped_by", models.CharField(max_length=64)),
                ("stopped_at", models.DateTimeField(verbose_name="stopped")),
                ("resumed_by", models.CharField(blank=True, max_length=64)),
                ("resumed_at", models.DateTimeField(null=True, verbose_name="resumed")),
            ],
            options={
                "db_table": "stops_stop",
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("table", None), ("player", None), _connector="OR"), name="stop_of_one_thing"
                    )
                ],
            },
        ),
    ]
