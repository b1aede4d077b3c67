import django.db.models.deletion
from django.db import migrations, models

import core.formats


class Migration(migrations.Migration):
    replaces = [("reports", "0001_initial")]

    dependencies = [
        ("audit", "0005_monitor"),
        ("core", "0001_initial"),
        ("games", "0001_initial"),
        ("operators", "0001_initial"),
        ("wallets", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Export",
            fields=[
                (
                    "id",
                    models.UUIDField(default=core.formats.new_id, editable=False, primary_key=True, serialize=False),
                ),
                (
                    "operator",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="operators.operator"
                    ),
                ),
                ("report", models.CharField(max_length=32)),
                ("filters", models.JSONField()),
                ("format", models.CharField(max_length=4)),
                ("file_name", models.CharField(max_length=200)),
                ("requested_by", models.CharField(max_length=64)),
                ("requested_at", models.DateTimeField()),
                ("expires_at", models.DateTimeField(db_index=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("writing", "Writing"),
                            ("ready", "Ready"),
                            ("failed", "Failed"),
                        ],
                        default="waiting",
                        max_length=8,
                    ),
                ),
                ("attempt", models.PositiveSmallIntegerField(default=0)),
                (
                    "due_at",
                    models.DateTimeField(
                        db_index=True, help_text="When a worker may take it, or take it over.", null=True
                    ),
                ),
                ("rows", models.BigIntegerField(help_text="An estimate, until it is ready.")),
                ("rows_written", models.BigIntegerField(default=0)),
                ("size", models.BigIntegerField(default=0, help_text="In bytes.")),
            ],
            options={"db_table": "reports_export"},
        ),
        migrations.CreateModel(
            name="ExportPart",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "export",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="parts", to="audit.export"
                    ),
                ),
                ("attempt", models.PositiveSmallIntegerField()),
                ("content", models.BinaryField()),
            ],
            options={"db_table": "reports_exportpart"},
        ),
        migrations.CreateModel(
            name="LargeWin",
            fields=[
                (
                    "bet",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="games.bet",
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
                ("currency", models.CharField(max_length=3)),
                ("threshold", models.BigIntegerField()),
                ("won_at", models.DateTimeField()),
            ],
            options={
                "db_table": "reports_largewin",
                "indexes": [
                    models.Index(fields=["operator", "won_at"], name="large_win_by_time"),
                    models.Index(fields=["operator", "currency", "won_at"], name="large_win_by_currency"),
                    models.Index(fields=["table", "won_at"], name="large_win_by_table"),
                ],
            },
        ),
        migrations.CreateModel(
            name="LeftOutPlayer",
            fields=[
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
            ],
            options={"db_table": "reports_leftoutplayer"},
        ),
        migrations.CreateModel(
            name="MoneyDay",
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
                ("currency", models.CharField(max_length=3)),
                ("kind", models.CharField(max_length=16)),
                (
                    "to_players",
                    models.BigIntegerField(
                        default=0, help_text="To the balances kept here, so not to a seamless wallet."
                    ),
                ),
            ],
            options={
                "db_table": "reports_moneyday",
                "constraints": [
                    models.UniqueConstraint(fields=("operator", "day", "currency", "kind"), name="one_money_day")
                ],
            },
        ),
        migrations.CreateModel(
            name="PlayDay",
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
                    "table",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="games.table",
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
                ("adjusted", models.BigIntegerField(default=0, help_text="What they paid to players.")),
                (
                    "held_change",
                    models.BigIntegerField(
                        default=0, help_text="Summed over all days so far: the stakes in open rounds."
                    ),
                ),
                ("first_opened_at", models.DateTimeField(null=True)),
                ("last_opened_at", models.DateTimeField(null=True)),
            ],
            options={
                "db_table": "reports_playday",
                "constraints": [
                    models.UniqueConstraint(fields=("operator", "day", "rule_version", "currency"), name="one_play_day")
                ],
            },
        ),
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
            options={"db_table": "reports_position"},
        ),
        migrations.CreateModel(
            name="SignificantEvent",
            fields=[
                (
                    "event",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="core.event",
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
                ("time", models.DateTimeField()),
            ],
            options={
                "db_table": "reports_significantevent",
                "indexes": [models.Index(fields=["operator", "time"], name="significant_event_by_time")],
            },
        ),
        migrations.CreateModel(
            name="WinThreshold",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "operator",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="operators.operator"
                    ),
                ),
                ("currency", models.CharField(max_length=3)),
                (
                    "amount",
                    models.BigIntegerField(help_text="Null stands for the greatest bet of each table.", null=True),
                ),
                ("since", models.DateTimeField()),
            ],
            options={"db_table": "reports_winthreshold"},
        ),
    ]
