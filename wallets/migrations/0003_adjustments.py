import django.db.models.deletion
from django.db import migrations, models

import events.formats
from events.guards import append_only


class Migration(migrations.Migration):
    dependencies = [
        ("operators", "0002_wallet_kinds"),
        ("wallets", "0002_guards"),
    ]

    operations = [
        migrations.AddField(
            model_name="player",
            name="wallet",
            field=models.CharField(
                choices=[("transfer", "Transfer"), ("seamless", "Seamless"), ("fun", "Fun money")],
                default="transfer",
                editable=False,
                max_length=8,
            ),
        ),
        migrations.AlterField(
            model_name="entry",
            name="account",
            field=models.CharField(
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
        migrations.AlterField(
            model_name="transfer",
            name="kind",
            field=models.CharField(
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
        migrations.CreateModel(
            name="Adjustment",
            fields=[
                (
                    "id",
                    models.UUIDField(default=events.formats.new_id, editable=False, primary_key=True, serialize=False),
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
        append_only("wallets_adjustment"),
    ]
