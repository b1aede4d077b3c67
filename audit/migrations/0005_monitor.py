import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    replaces = [("monitor", "0001_initial")]

    dependencies = [("audit", "0004_disputes"), ("games", "0001_initial"), ("operators", "0001_initial")]

    operations = [
        migrations.CreateModel(
            name="DailyCheck",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "operator",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="operators.operator",
                    ),
                ),
                ("day", models.DateField(verbose_name="last day")),
                ("first_day", models.DateField()),
                (
                    "rule_version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="games.ruleversion"
                    ),
                ),
                ("currency", models.CharField(max_length=3)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("within", "Within the band"),
                            ("below", "Below the band"),
                            ("above", "Above the band"),
                            ("too_few_rounds", "Too few rounds"),
                        ],
                        max_length=16,
                    ),
                ),
                ("rounds", models.BigIntegerField()),
                ("effective_rounds", models.FloatField()),
                ("actual_rtp", models.FloatField()),
                ("theoretical_rtp", models.FloatField()),
                ("mistakes", models.FloatField()),
                ("luck", models.FloatField()),
                ("band", models.FloatField()),
                (
                    "chance",
                    models.FloatField(
                        help_text="From 0 to 1: that an honest table gives luck this far from 0, either way."
                    ),
                ),
                ("made_at", models.DateTimeField()),
            ],
            options={
                "db_table": "monitor_dailycheck",
                "constraints": [
                    models.UniqueConstraint(
                        fields=("operator", "day", "rule_version", "currency"), name="one_daily_check"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="GradedDay",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "operator",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="operators.operator",
                    ),
                ),
                ("day", models.DateField()),
                (
                    "rule_version",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="games.ruleversion",
                    ),
                ),
                ("currency", models.CharField(max_length=3)),
                ("rounds", models.BigIntegerField(default=0)),
                ("decisions", models.BigIntegerField(default=0)),
                ("wrong_decisions", models.BigIntegerField(default=0)),
                (
                    "mistakes",
                    models.FloatField(default=0, help_text="What the decisions were expected to lose, in minor units."),
                ),
                (
                    "server_mistakes",
                    models.FloatField(default=0, help_text="The part that answers made for a player account for."),
                ),
            ],
            options={
                "db_table": "monitor_gradedday",
                "constraints": [
                    models.UniqueConstraint(
                        fields=("operator", "day", "rule_version", "currency"), name="one_graded_day"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="GradingPosition",
            fields=[
                (
                    "operator",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="operators.operator",
                    ),
                ),
                ("next_leaf", models.BigIntegerField(default=0)),
                ("time_zone", models.CharField(help_text="That of the graded days.", max_length=64)),
                ("checked_day", models.DateField(help_text="The last day that has had its check.", null=True)),
            ],
            options={"db_table": "monitor_position"},
        ),
    ]
