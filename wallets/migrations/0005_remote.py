import django.core.validators
import django.db.models.deletion
from django.db import migrations, models

import core.formats


class Migration(migrations.Migration):
    replaces = [("remote", "0001_initial")]

    dependencies = [("operators", "0001_initial"), ("wallets", "0004_reconciliation")]

    operations = [
        migrations.CreateModel(
            name="KnownBalance",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "player",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="known_balances",
                        to="wallets.player",
                    ),
                ),
                ("currency", models.CharField(max_length=3)),
                ("amount", models.BigIntegerField(default=0)),
                (
                    "asked_at",
                    models.DateTimeField(help_text="When the latest call that was answered began.", null=True),
                ),
            ],
            options={
                "db_table": "remote_knownbalance",
                "constraints": [
                    models.UniqueConstraint(fields=("player", "currency"), name="known_balance_in_currency")
                ],
            },
        ),
        migrations.CreateModel(
            name="Wallet",
            fields=[
                (
                    "operator",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="remote_wallet",
                        serialize=False,
                        to="operators.operator",
                    ),
                ),
                (
                    "url",
                    models.CharField(
                        help_text="The path of each call is added to it.", max_length=500, verbose_name="address"
                    ),
                ),
                (
                    "seconds",
                    models.PositiveSmallIntegerField(
                        default=5,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(30),
                        ],
                        verbose_name="seconds for a call",
                    ),
                ),
                (
                    "most_calls",
                    models.PositiveSmallIntegerField(
                        default=16,
                        help_text="From each process. A web process also keeps half of its threads back from any one wallet.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(64),
                        ],
                        verbose_name="calls at once",
                    ),
                ),
                ("encrypted_key", models.TextField(editable=False, help_text="What Cutcard signs with.")),
                (
                    "encrypted_old_key",
                    models.TextField(blank=True, editable=False, help_text="Also signs, while it is replaced."),
                ),
                ("hub88_public_key", models.TextField(blank=True, verbose_name="Hub88's public key")),
            ],
            options={"db_table": "remote_wallet"},
        ),
        migrations.CreateModel(
            name="WalletSession",
            fields=[
                ("id", models.UUIDField(primary_key=True, serialize=False)),
                (
                    "player",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="wallet_sessions", to="wallets.player"
                    ),
                ),
                ("currency", models.CharField(max_length=3)),
                ("table", models.CharField(max_length=64)),
                ("encrypted_token", models.TextField(blank=True)),
            ],
            options={"db_table": "remote_walletsession"},
        ),
        migrations.CreateModel(
            name="Debit",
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
                        related_name="debits",
                        to="wallets.player",
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="wallets.walletsession",
                    ),
                ),
                ("currency", models.CharField(max_length=3)),
                ("amount", models.BigIntegerField()),
                ("round_id", models.UUIDField()),
                (
                    "cycle",
                    models.UUIDField(
                        help_text="The first of the player's debits that one last credit closes together."
                    ),
                ),
                ("bet_id", models.UUIDField()),
                ("stake_number", models.SmallIntegerField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("held", "In play"),
                            ("credited", "Played"),
                            ("refused", "Not taken"),
                            ("rolled_back", "Rolled Back"),
                        ],
                        default="pending",
                        max_length=12,
                    ),
                ),
                ("cause", models.CharField(blank=True, help_text="Why it was not applied.", max_length=32)),
                ("created_at", models.DateTimeField()),
                ("expires_at", models.DateTimeField(help_text="If it is still pending then, its request has died.")),
            ],
            options={
                "db_table": "remote_debit",
                "indexes": [
                    models.Index(fields=["player", "round_id"], name="debit_by_player"),
                    models.Index(fields=["operator", "created_at"], name="debit_by_time"),
                    models.Index(
                        condition=models.Q(("state", "credited"), _negated=True),
                        fields=["operator", "state", "created_at"],
                        name="unusual_debit",
                    ),
                    models.Index(condition=models.Q(("state", "pending")), fields=["expires_at"], name="pending_debit"),
                ],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("state__in", ["pending", "held", "credited"])),
                        fields=("bet_id", "stake_number"),
                        name="stake_debited_once",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Delivery",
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
                        related_name="deliveries",
                        to="wallets.player",
                    ),
                ),
                ("kind", models.CharField(choices=[("credit", "Credit"), ("rollback", "Rollback")], max_length=8)),
                ("reason", models.CharField(blank=True, help_text="Of a credit: its transfer's kind.", max_length=16)),
                (
                    "debit",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="deliveries",
                        to="wallets.debit",
                    ),
                ),
                ("currency", models.CharField(max_length=3)),
                ("amount", models.BigIntegerField()),
                ("closes", models.BooleanField(default=False, verbose_name="closes the round")),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("pending", "Not delivered"),
                            ("delivered", "Delivered"),
                            ("resolved", "Resolved by hand"),
                        ],
                        default="pending",
                        max_length=12,
                    ),
                ),
                ("tries", models.PositiveIntegerField(default=0)),
                ("last_error", models.CharField(blank=True, max_length=300)),
                ("created_at", models.DateTimeField()),
                ("due_at", models.DateTimeField(verbose_name="next try")),
                ("ended_at", models.DateTimeField(null=True)),
            ],
            options={
                "db_table": "remote_delivery",
                "verbose_name_plural": "deliveries",
                "indexes": [
                    models.Index(
                        condition=models.Q(("state", "pending")), fields=["operator", "due_at"], name="delivery_by_due"
                    ),
                    models.Index(
                        condition=models.Q(("state", "pending")), fields=["player"], name="delivery_by_player"
                    ),
                    models.Index(fields=["player", "created_at"], name="delivery_of_player"),
                    models.Index(
                        condition=models.Q(("state", "resolved")),
                        fields=["operator", "created_at"],
                        name="resolved_delivery",
                    ),
                    models.Index(
                        condition=models.Q(("kind", "rollback")),
                        fields=["operator", "created_at"],
                        name="rollback_by_time",
                    ),
                    models.Index(fields=["operator", "created_at"], name="delivery_by_time"),
                ],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("reason", "adjustment"), _negated=True),
                        fields=("debit",),
                        name="debit_credited_or_rolled_back_once",
                    ),
                    models.CheckConstraint(condition=models.Q(("amount__gte", 0)), name="delivery_takes_nothing"),
                ],
            },
        ),
    ]
