import django.db.models.deletion
import django.db.models.functions.text
import django.db.models.lookups
from django.db import migrations, models

import core.formats


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("core", "0001_initial"),
        ("operators", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Player",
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
                        related_name="players",
                        to="operators.operator",
                    ),
                ),
                (
                    "external_id",
                    models.CharField(
                        help_text="The operator's own id for this player.", max_length=128, verbose_name="player id"
                    ),
                ),
                (
                    "is_test",
                    models.BooleanField(
                        default=False, help_text="Its play is left out of reports.", verbose_name="test account"
                    ),
                ),
                (
                    "wallet",
                    models.CharField(
                        choices=[("transfer", "Transfer"), ("seamless", "Seamless"), ("fun", "Fun money")],
                        default="transfer",
                        editable=False,
                        max_length=8,
                    ),
                ),
                ("name", models.CharField(blank=True, max_length=200)),
                ("email", models.CharField(blank=True, max_length=254)),
                ("country", models.CharField(blank=True, max_length=2)),
                (
                    "protection",
                    models.UUIDField(
                        editable=False,
                        help_text="New with each change of the player's own limits, exclusions or stops.",
                        null=True,
                    ),
                ),
                ("erased_at", models.DateTimeField(editable=False, null=True)),
                ("created_at", models.DateTimeField()),
            ],
            options={
                "indexes": [
                    models.Index(django.db.models.functions.text.Upper("name"), name="player_by_name"),
                    models.Index(django.db.models.functions.text.Upper("email"), name="player_by_email"),
                    models.Index(
                        condition=models.Q(("is_test", True)), fields=["operator", "external_id"], name="test_player"
                    ),
                ],
                "constraints": [models.UniqueConstraint(fields=("operator", "external_id"), name="player_of_operator")],
            },
        ),
        migrations.CreateModel(
            name="Adjustment",
            fields=[
                (
                    "id",
                    models.UUIDField(default=core.formats.new_id, editable=False, primary_key=True, serialize=False),
                ),
                (
                    "operator",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="adjustments", to="operators.operator"
                    ),
                ),
                (
                    "player",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="adjustments", to="wallets.player"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("manual", "Manual"), ("refund", "Refund"), ("void", "Void")], max_length=8
                    ),
                ),
                ("currency", models.CharField(max_length=3)),
                ("amount", models.BigIntegerField(help_text="What the player's balance gained.")),
                ("round_id", models.UUIDField(null=True)),
                ("bet_id", models.UUIDField(null=True, unique=True)),
                ("reason", models.CharField(max_length=500)),
                ("actor", models.CharField(max_length=64)),
                ("created_at", models.DateTimeField()),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("bet_id", None), ("kind", "manual")),
                            models.Q(("amount__gte", 0), ("bet_id__isnull", False)),
                            _connector="OR",
                        ),
                        name="correction_takes_nothing_back",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Balance",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "player",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="balances",
                        to="wallets.player",
                    ),
                ),
                ("currency", models.CharField(max_length=3)),
                ("amount", models.BigIntegerField(default=0)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("player", "currency"), name="balance_in_currency"),
                    models.CheckConstraint(condition=models.Q(("amount__gte", 0)), name="balance_not_negative"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Transfer",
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
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="transfers",
                        to="wallets.player",
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("deposit", "Deposit"),
                            ("withdrawal", "Withdrawal"),
                            ("stake", "Stake"),
                            ("payout", "Payout"),
                            ("refund", "Refund"),
                            ("adjustment", "Adjustment"),
                        ],
                        max_length=16,
                    ),
                ),
                ("currency", models.CharField(max_length=3)),
                (
                    "amount",
                    models.BigIntegerField(help_text="What the player's balance gained; negative where it fell."),
                ),
                ("balance_after", models.BigIntegerField()),
                ("reference", models.CharField(blank=True, help_text="The operator's own.", max_length=255)),
                ("round_id", models.UUIDField(null=True)),
                ("bet_id", models.UUIDField(null=True)),
                (
                    "stake_number",
                    models.SmallIntegerField(help_text="Which of the bet's stakes; 0 is the bet itself.", null=True),
                ),
                (
                    "event",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="transfer", to="core.event"
                    ),
                ),
                ("created_at", models.DateTimeField()),
            ],
            options={
                "indexes": [
                    models.Index(fields=["round_id"], name="transfer_by_round"),
                    models.Index(fields=["player", "created_at"], name="transfer_by_player"),
                    models.Index(fields=["operator", "created_at"], name="transfer_by_time"),
                    models.Index(
                        condition=models.Q(("kind__in", ["deposit", "withdrawal", "refund", "adjustment"])),
                        fields=["operator", "kind", "created_at"],
                        name="rare_transfer_by_kind",
                    ),
                    models.Index(
                        condition=models.Q(("reference", ""), _negated=True),
                        fields=["reference"],
                        name="transfer_by_reference",
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(
                        models.F("bet_id"),
                        models.F("stake_number"),
                        django.db.models.lookups.Exact(models.F("kind"), "stake"),
                        name="stake_held_once_and_released_once",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "transfer_id", "account", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "transfer",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="entries",
                        to="wallets.transfer",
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
                    "player",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        help_text="Whose transfer it is, whichever account this entry is in.",
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="wallets.player",
                    ),
                ),
                (
                    "account",
                    models.CharField(
                        choices=[
                            ("player", "Player's balance"),
                            ("held", "Stakes in play"),
                            ("house", "House"),
                            ("clearing", "Operator's clearing"),
                            ("adjustments", "Adjustments"),
                        ],
                        max_length=16,
                    ),
                ),
                ("currency", models.CharField(max_length=3)),
                ("amount", models.BigIntegerField()),
                ("created_at", models.DateTimeField()),
            ],
            options={
                "verbose_name_plural": "entries",
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("amount", 0), _negated=True), name="entry_moves_money")
                ],
            },
        ),
    ]
