import django.db.models.deletion
from django.db import migrations, models

import core.formats


class Migration(migrations.Migration):
    replaces = [("protection", "0001_initial")]

    dependencies = [("core", "0001_initial"), ("operators", "0001_initial"), ("wallets", "0002_guards")]

    operations = [
        migrations.CreateModel(
            name="Exclusion",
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
                (
                    "player",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="exclusions",
                        to="wallets.player",
                    ),
                ),
                (
                    "source",
                    models.CharField(
                        choices=[("player", "Player"), ("operator", "Operator"), ("jurisdiction", "Jurisdiction")],
                        max_length=12,
                        verbose_name="set by",
                    ),
                ),
                ("started_at", models.DateTimeField(verbose_name="from")),
                ("ends_at", models.DateTimeField(null=True, verbose_name="until")),
            ],
            options={
                "db_table": "protection_exclusion",
                "constraints": [models.UniqueConstraint(fields=("player", "source"), name="exclusion_of_player")],
            },
        ),
        migrations.CreateModel(
            name="Limit",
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
                (
                    "player",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="limits",
                        to="wallets.player",
                    ),
                ),
                (
                    "source",
                    models.CharField(
                        choices=[("player", "Player"), ("operator", "Operator"), ("jurisdiction", "Jurisdiction")],
                        max_length=12,
                        verbose_name="set by",
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("stake", "Stake"),
                            ("loss", "Loss"),
                            ("time", "Time"),
                            ("reality_check", "Reality Check"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "period",
                    models.CharField(
                        blank=True, choices=[("day", "Day"), ("week", "Week"), ("month", "Month")], max_length=5
                    ),
                ),
                ("currency", models.CharField(blank=True, max_length=3)),
                ("amount", models.BigIntegerField(help_text="Minor units or seconds. Null is no limit.", null=True)),
                ("looser_amount", models.BigIntegerField(help_text="What takes its place at `loosens_at`.", null=True)),
                ("loosens_at", models.DateTimeField(null=True)),
                ("changed_at", models.DateTimeField(verbose_name="changed")),
            ],
            options={
                "db_table": "protection_limit",
                "constraints": [
                    models.UniqueConstraint(
                        fields=("player", "source", "kind", "period", "currency"), name="limit_of_player"
                    ),
                    models.UniqueConstraint(
                        condition=models.Q(("player", None)),
                        fields=("operator", "source", "kind", "period", "currency"),
                        name="limit_of_all_players",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Meter",
            fields=[
                (
                    "stream",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="core.stream",
                    ),
                ),
                (
                    "player",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="wallets.player",
                    ),
                ),
                ("position", models.BigIntegerField(help_text="The number of the last event that `usage` counts.")),
                ("usage", models.TextField()),
                (
                    "least_bets",
                    models.JSONField(default=dict, help_text="By currency, at the table where the player last bet."),
                ),
                ("review_at", models.DateTimeField(help_text="When a limit may have been reached.", null=True)),
            ],
            options={
                "db_table": "protection_meter",
                "indexes": [
                    models.Index(
                        condition=models.Q(("review_at__isnull", False)), fields=["review_at"], name="meter_to_review"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Profile",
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
                        related_name="+",
                        to="operators.operator",
                    ),
                ),
                (
                    "jurisdiction",
                    models.CharField(
                        choices=[
                            ("generic", "Generic (GLI)"),
                            ("malta", "Malta"),
                            ("italy", "Italy"),
                            ("uk", "United Kingdom"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "least_rtp",
                    models.DecimalField(
                        blank=True, decimal_places=2, max_digits=5, null=True, verbose_name="least RTP, percent"
                    ),
                ),
                (
                    "session_cap",
                    models.BigIntegerField(blank=True, null=True, verbose_name="most brought to a session"),
                ),
                (
                    "session_cap_currency",
                    models.CharField(default="EUR", max_length=3, verbose_name="currency of that cap"),
                ),
                (
                    "round_seconds",
                    models.PositiveSmallIntegerField(default=0, verbose_name="seconds between the starts of rounds"),
                ),
                (
                    "reality_check_minutes",
                    models.PositiveSmallIntegerField(
                        blank=True, null=True, verbose_name="minutes between reality checks"
                    ),
                ),
                (
                    "needs_regulator_ids",
                    models.BooleanField(default=False, verbose_name="sessions need the regulator's ids"),
                ),
                (
                    "stops_on_failed_integrity",
                    models.BooleanField(default=False, verbose_name="play stops on a failed integrity check"),
                ),
                (
                    "shows_net_position",
                    models.BooleanField(default=False, verbose_name="the net position is on screen"),
                ),
                (
                    "shows_elapsed_time",
                    models.BooleanField(default=False, verbose_name="the elapsed time is on screen"),
                ),
                ("allows_autoplay", models.BooleanField(default=True, verbose_name="autoplay is allowed")),
                (
                    "celebrates_small_returns",
                    models.BooleanField(default=True, verbose_name="a return up to the stake may be celebrated"),
                ),
            ],
            options={
                "db_table": "protection_profile",
                "constraints": [
                    models.UniqueConstraint(fields=("operator", "jurisdiction"), name="profile_of_operator")
                ],
            },
        ),
        migrations.CreateModel(
            name="WaitingErasure",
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
                ("asked_by", models.CharField(max_length=64)),
                ("asked_at", models.DateTimeField()),
            ],
            options={"db_table": "protection_waitingerasure"},
        ),
    ]
