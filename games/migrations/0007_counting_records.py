import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("games", "0006_retirement_counting_and_erasure"), ("wallets", "0006_player_identity")]

    operations = [
        migrations.CreateModel(
            name="CountingRecord",
            fields=[
                (
                    "player",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="wallets.player",
                    ),
                ),
                ("evidence", models.JSONField(default=dict, help_text="The sums of `games.maths.counters.Evidence`.")),
                ("lifted_at", models.DateTimeField(help_text="Only shoes that started later are evidence.", null=True)),
                ("held_at", models.DateTimeField(null=True)),
            ],
            options={"db_table": "odds_countingrecord"},
        ),
    ]
