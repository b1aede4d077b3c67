import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("games", "0002_guards"),
        ("operators", "0002_wallet_kinds"),
        ("wallets", "0003_adjustments"),
    ]

    operations = [
        migrations.CreateModel(
            name="Position",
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
                ("time_zone", models.CharField(help_text="That of the summaries' days.", max_length=64)),
            ],
        ),
        migrations.CreateModel(
            name="LeftOutPlayer",
            fields=[
                (
                    "player",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="wallets.player",
                    ),
                ),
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
            ],
        ),
        migrations.CreateModel(
            name="MoneyDay",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("day", models.DateField()),
                ("currency", models.CharField(max_length=3)),
                ("kind", models.CharField(max_length=16)),
                ("to_players", models.BigIntegerField(default=0)),
                ("to_house", models.BigIntegerField(default=0)),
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
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("operator", "day", "currency", "kind"), name="one_money_day")
                ],
            },
        ),
        migrations.CreateModel(
            name="PlayDay",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("day", models.DateField()),
                ("currency", models.CharField(max_length=3)),
                ("rounds", models.BigIntegerField(default=0)),
                ("bets", models.BigIntegerField(default=0)),
                ("initial_bets", models.BigIntegerField(default=0)),
                ("staked", models.BigIntegerField(default=0)),
                ("returned", models.BigIntegerField(default=0)),
                ("insurance_staked", models.BigIntegerField(default=0)),
                ("insurance_returned", models.BigIntegerField(default=0)),
                ("round_squares", models.FloatField(default=0, help_text="Of all the initial bets in each round.")),
                (
                    "seat_squares",
                    models.FloatField(default=0, help_text="Of the initial bets on each seat in each round."),
                ),
                ("void_rounds", models.BigIntegerField(default=0)),
                ("void_stakes", models.BigIntegerField(default=0)),
                (
                    "adjustments",
                    models.BigIntegerField(default=0, help_text="Voids and refunds of settled bets, made on this day."),
                ),
                ("adjusted", models.BigIntegerField(default=0, help_text="What they cost the house.")),
                (
                    "held_change",
                    models.BigIntegerField(
                        default=0, help_text="Summed over all days so far: the stakes in open rounds."
                    ),
                ),
                ("first_opened_at", models.DateTimeField(null=True)),
                ("last_opened_at", models.DateTimeField(null=True)),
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
                (
                    "table",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="games.table",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("operator", "day", "rule_version", "currency"), name="one_play_day")
                ],
            },
        ),
    ]
