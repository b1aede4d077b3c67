import uuid

import django.db.models.deletion
from django.db import migrations, models

import core.formats


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("core", "0001_initial"),
        ("operators", "0001_initial"),
        ("wallets", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Table",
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
                        related_name="tables",
                        to="operators.operator",
                    ),
                ),
                ("slug", models.SlugField(db_index=False, help_text="How the operator's API names this table.")),
                ("name", models.CharField(max_length=100)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("private", "Private: each player has a shoe"),
                            ("shared", "Shared: one shoe, on a clock"),
                        ],
                        max_length=8,
                    ),
                ),
                (
                    "seats_per_player",
                    models.PositiveSmallIntegerField(default=7, help_text="How many seats one player may take."),
                ),
                (
                    "betting_seconds",
                    models.PositiveSmallIntegerField(default=10, help_text="The betting window of a shared table."),
                ),
                (
                    "decision_seconds",
                    models.PositiveSmallIntegerField(default=15, help_text="The clock on each shared decision."),
                ),
                (
                    "sit_out_rounds",
                    models.PositiveSmallIntegerField(
                        default=3, help_text="A player loses a seat after this many rounds without a bet on it."
                    ),
                ),
                (
                    "declared_rtp",
                    models.DecimalField(
                        blank=True,
                        decimal_places=3,
                        help_text="What the rule book claims, in percent. Players are shown the computed figure.",
                        max_digits=6,
                        null=True,
                        verbose_name="declared RTP",
                    ),
                ),
                (
                    "revision",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, help_text="New with each version of rules or limits."
                    ),
                ),
                ("created_at", models.DateTimeField()),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("operator", "slug"), name="table_of_operator"),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("betting_seconds__gt", 0),
                            ("decision_seconds__gt", 0),
                            ("seats_per_player__gt", 0),
                            ("sit_out_rounds__gt", 0),
                        ),
                        name="table_settings_positive",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="TableInstance",
            fields=[
                (
                    "id",
                    models.UUIDField(default=core.formats.new_id, editable=False, primary_key=True, serialize=False),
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
                (
                    "player",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="wallets.player",
                    ),
                ),
                (
                    "chain",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="core.stream"
                    ),
                ),
                ("next_commitment", models.CharField(max_length=64)),
                ("next_encrypted_seed", models.TextField(editable=False)),
            ],
            options={
                "db_table": "games_dealttable",
                "constraints": [
                    models.UniqueConstraint(fields=("table", "player"), name="private_table_of_player"),
                    models.UniqueConstraint(
                        condition=models.Q(("player", None)), fields=("table",), name="shared_table_dealt_once"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="LimitVersion",
            fields=[
                (
                    "id",
                    models.UUIDField(default=core.formats.new_id, editable=False, primary_key=True, serialize=False),
                ),
                ("number", models.PositiveIntegerField()),
                ("reason", models.CharField(blank=True, max_length=500)),
                ("created_by", models.CharField(max_length=64)),
                ("created_at", models.DateTimeField()),
                (
                    "table",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="limit_versions",
                        to="games.table",
                    ),
                ),
                ("currency", models.CharField(max_length=3)),
                ("min_bet", models.BigIntegerField()),
                ("max_bet", models.BigIntegerField()),
                ("chips", models.JSONField()),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("table", "currency", "number"), name="limit_version_of_table"),
                    models.CheckConstraint(
                        condition=models.Q(("max_bet__gte", models.F("min_bet")), ("min_bet__gt", 0)),
                        name="limits_in_order",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Place",
            fields=[
                (
                    "id",
                    models.UUIDField(default=core.formats.new_id, editable=False, primary_key=True, serialize=False),
                ),
                (
                    "instance",
                    models.ForeignKey(
                        db_column="dealt_table_id",
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="places",
                        to="games.tableinstance",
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
                ("seat", models.PositiveSmallIntegerField(null=True)),
                (
                    "since_round",
                    models.BigIntegerField(help_text="The number of the last round that did not count as sat out."),
                ),
                (
                    "has_bet",
                    models.BooleanField(
                        default=False, help_text="On this seat, in the round that `since_round` names."
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("instance", "player", "seat"), name="place_of_player")],
            },
        ),
        migrations.CreateModel(
            name="RuleVersion",
            fields=[
                (
                    "id",
                    models.UUIDField(default=core.formats.new_id, editable=False, primary_key=True, serialize=False),
                ),
                ("number", models.PositiveIntegerField()),
                ("reason", models.CharField(blank=True, max_length=500)),
                ("created_by", models.CharField(max_length=64)),
                ("created_at", models.DateTimeField()),
                (
                    "table",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="rule_versions",
                        to="games.table",
                    ),
                ),
                ("rules", models.JSONField(help_text="Every key, so that it does not depend on a preset.")),
                ("figures", models.JSONField(help_text="The exact analysis of these rules, made with the version.")),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("table", "number"), name="rule_version_of_table")],
            },
        ),
        migrations.CreateModel(
            name="Session",
            fields=[
                (
                    "id",
                    models.UUIDField(default=core.formats.new_id, editable=False, primary_key=True, serialize=False),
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
                    "player",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="sessions",
                        to="wallets.player",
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
                (
                    "instance",
                    models.ForeignKey(
                        db_column="dealt_table_id",
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="sessions",
                        to="games.tableinstance",
                    ),
                ),
                ("currency", models.CharField(max_length=3)),
                (
                    "language",
                    models.CharField(
                        choices=[("en", "English"), ("it", "Italian"), ("lv", "Latvian")], default="en", max_length=2
                    ),
                ),
                ("reference", models.CharField(blank=True, help_text="The operator's own.", max_length=255)),
                ("lobby_url", models.CharField(blank=True, max_length=2000)),
                ("deposit_url", models.CharField(blank=True, max_length=2000)),
                (
                    "ip",
                    models.CharField(
                        blank=True,
                        help_text="As the operator gave it. In no event.",
                        max_length=45,
                        verbose_name="IP address",
                    ),
                ),
                ("country", models.CharField(blank=True, max_length=2)),
                ("regulator_session_id", models.CharField(blank=True, max_length=64)),
                ("regulator_ticket_id", models.CharField(blank=True, max_length=64)),
                ("token_digest", models.CharField(editable=False, max_length=64, unique=True)),
                ("page_digest", models.CharField(editable=False, max_length=64, unique=True)),
                ("opened_at", models.DateTimeField()),
                ("idle_at", models.DateTimeField(help_text="When it closes, unless a bet or a decision comes first.")),
                (
                    "idle_minute",
                    models.DateTimeField(editable=False, help_text="The start of the minute of `idle_at`."),
                ),
                ("closed_at", models.DateTimeField(null=True)),
                (
                    "end",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("idle", "Idle"),
                            ("player", "Closed by the player"),
                            ("operator", "Closed by the operator"),
                        ],
                        max_length=16,
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("closed_at", None)), fields=["idle_minute"], name="open_session_by_idle"
                    ),
                    models.Index(
                        condition=models.Q(("closed_at", None)), fields=["player", "instance"], name="open_session"
                    ),
                    models.Index(fields=["player", "opened_at"], name="session_by_player"),
                    models.Index(
                        condition=models.Q(("reference", ""), _negated=True),
                        fields=["reference"],
                        name="session_by_reference",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Connection",
            fields=[
                (
                    "id",
                    models.UUIDField(default=core.formats.new_id, editable=False, primary_key=True, serialize=False),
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
                    "session",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="connections", to="games.session"
                    ),
                ),
                (
                    "device",
                    models.CharField(blank=True, help_text="The User-Agent. It is in no event.", max_length=200),
                ),
                ("connected_at", models.DateTimeField()),
                ("disconnected_at", models.DateTimeField(help_text="Also null if the web process died.", null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Shoe",
            fields=[
                (
                    "id",
                    models.UUIDField(default=core.formats.new_id, editable=False, primary_key=True, serialize=False),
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
                    "instance",
                    models.ForeignKey(
                        db_column="dealt_table_id",
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="shoes",
                        to="games.tableinstance",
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
                ("shuffle_version", models.PositiveSmallIntegerField()),
                ("decks", models.PositiveSmallIntegerField()),
                ("commitment", models.CharField(max_length=64)),
                ("encrypted_seed", models.TextField(editable=False)),
                ("client_seed", models.TextField(blank=True)),
                (
                    "left_out",
                    models.TextField(blank=True, help_text="The cards on the table, if it started inside a round."),
                ),
                ("dealt", models.PositiveSmallIntegerField(default=0)),
                ("started_at", models.DateTimeField()),
                (
                    "idle_at",
                    models.DateTimeField(help_text="When it is retired, unless a round opens first.", null=True),
                ),
                (
                    "end",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("finished", "Dealt as far as the rules say"),
                            ("ran_out", "Ran out inside a round"),
                            ("rules_changed", "Rules Changed"),
                            ("idle", "Idle for an hour"),
                            ("void", "A round was voided"),
                            ("staff", "Retired by staff"),
                        ],
                        help_text="Why it is, or is about to be, retired.",
                        max_length=16,
                    ),
                ),
                (
                    "retired_at",
                    models.DateTimeField(
                        help_text="From then on its seed is public. No round is open on it.", null=True
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("idle_at__isnull", False)), fields=["idle_at"], name="shoe_by_idle"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Round",
            fields=[
                (
                    "id",
                    models.UUIDField(default=core.formats.new_id, editable=False, primary_key=True, serialize=False),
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
                (
                    "instance",
                    models.ForeignKey(
                        db_column="dealt_table_id",
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="rounds",
                        to="games.tableinstance",
                    ),
                ),
                ("number", models.BigIntegerField(help_text="Counts the table instance's rounds, from 1.")),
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
                ("engine_version", models.PositiveSmallIntegerField()),
                (
                    "shoe",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="rounds", to="games.shoe"
                    ),
                ),
                (
                    "position",
                    models.PositiveSmallIntegerField(default=0, help_text="Of the round's first card in its shoe."),
                ),
                (
                    "second_shoe",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="games.shoe",
                    ),
                ),
                ("bets_placed", models.PositiveIntegerField(default=0, help_text="Those taken back too.")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("betting", "Betting"),
                            ("offers", "Offers"),
                            ("playing", "Playing"),
                            ("settled", "Settled"),
                            ("void", "Void"),
                        ],
                        default="betting",
                        max_length=8,
                    ),
                ),
                ("snapshot", models.JSONField(help_text="A cache of what lies face up, which replay checks.")),
                ("deadline", models.DateTimeField(help_text="Of the betting window or the step in play.", null=True)),
                ("opened_at", models.DateTimeField()),
                ("ended_at", models.DateTimeField(null=True)),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("deadline__isnull", False)), fields=["deadline"], name="round_by_deadline"
                    ),
                    models.Index(fields=["operator", "opened_at"], name="round_by_time"),
                    models.Index(fields=["table", "opened_at"], name="round_by_table"),
                    models.Index(
                        condition=models.Q(("status", "void")), fields=["operator", "opened_at"], name="void_round"
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("instance", "number"), name="round_of_dealt_table"),
                    models.UniqueConstraint(
                        condition=models.Q(("ended_at", None)), fields=("instance",), name="one_open_round"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Bet",
            fields=[
                (
                    "id",
                    models.UUIDField(default=core.formats.new_id, editable=False, primary_key=True, serialize=False),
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
                (
                    "round",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="bets",
                        to="games.round",
                    ),
                ),
                (
                    "number",
                    models.PositiveIntegerField(help_text="Its place in the order of the round's bets, from 1."),
                ),
                (
                    "player",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="bets",
                        to="wallets.player",
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="bets", to="games.session"
                    ),
                ),
                ("is_test", models.BooleanField(help_text="Placed by a test account, so in no report.")),
                ("seat", models.PositiveSmallIntegerField()),
                ("amount", models.BigIntegerField()),
                ("currency", models.CharField(max_length=3)),
                (
                    "limit_version",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="games.limitversion",
                    ),
                ),
                ("client_seed", models.CharField(blank=True, max_length=64)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("settled", "Settled"),
                            ("taken_back", "Taken Back"),
                            ("void", "Void"),
                        ],
                        default="open",
                        max_length=12,
                    ),
                ),
                ("staked", models.BigIntegerField(null=True)),
                ("returned", models.BigIntegerField(null=True)),
                ("insurance_staked", models.BigIntegerField(default=0)),
                ("insurance_returned", models.BigIntegerField(default=0)),
                (
                    "round_opened_at",
                    models.DateTimeField(help_text="The round's own time, by which histories are ordered."),
                ),
                ("placed_at", models.DateTimeField()),
                ("ended_at", models.DateTimeField(null=True)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["player", "round_opened_at", "round"], name="bet_by_player"),
                    models.Index(fields=["player", "table", "round_opened_at"], name="bet_by_player_at_table"),
                    models.Index(fields=["operator", "round_opened_at", "round"], name="bet_by_time"),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("round", "number"), name="bet_of_round"),
                    models.CheckConstraint(condition=models.Q(("amount__gt", 0)), name="bet_is_positive"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Decision",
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
                (
                    "bet",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="decisions",
                        to="games.bet",
                    ),
                ),
                ("turn", models.PositiveSmallIntegerField()),
                (
                    "action",
                    models.CharField(
                        choices=[
                            ("decline", "Decline"),
                            ("double", "Double"),
                            ("even_money", "Even money"),
                            ("fold", "Fold"),
                            ("hit", "Hit"),
                            ("insure", "Insure"),
                            ("split", "Split"),
                            ("stand", "Stand"),
                            ("surrender", "Surrender"),
                        ],
                        max_length=12,
                    ),
                ),
                (
                    "made_by",
                    models.CharField(
                        choices=[
                            ("player", "Player"),
                            ("timeout", "Server: the clock ran out"),
                            ("reaper", "Server: the session closed"),
                            ("staff", "Staff"),
                        ],
                        max_length=8,
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="games.session",
                    ),
                ),
                ("deadline", models.DateTimeField(null=True)),
                ("made_at", models.DateTimeField()),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("bet", "turn"), name="one_decision_a_turn")],
            },
        ),
        migrations.CreateModel(
            name="RefusedDecision",
            fields=[
                (
                    "id",
                    models.UUIDField(default=core.formats.new_id, editable=False, primary_key=True, serialize=False),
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
                    "bet",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="refused_decisions", to="games.bet"
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="games.session",
                    ),
                ),
                ("turn", models.PositiveSmallIntegerField()),
                (
                    "action",
                    models.CharField(
                        choices=[
                            ("decline", "Decline"),
                            ("double", "Double"),
                            ("even_money", "Even money"),
                            ("fold", "Fold"),
                            ("hit", "Hit"),
                            ("insure", "Insure"),
                            ("split", "Split"),
                            ("stand", "Stand"),
                            ("surrender", "Surrender"),
                        ],
                        max_length=12,
                    ),
                ),
                ("code", models.CharField(max_length=32)),
                (
                    "device",
                    models.CharField(blank=True, help_text="The User-Agent. It is in no event.", max_length=200),
                ),
                ("deadline", models.DateTimeField(null=True)),
                ("arrived_at", models.DateTimeField()),
            ],
        ),
        migrations.AddField(
            model_name="tableinstance",
            name="round",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="games.round",
            ),
        ),
        migrations.AddField(
            model_name="tableinstance",
            name="shoe",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="games.shoe",
            ),
        ),
    ]
