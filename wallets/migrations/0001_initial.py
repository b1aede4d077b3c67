import django.db.models.deletion
from django.db import migrations, models

import events.formats


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("events", "0001_initial"),
        ("operators", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Player",
            fields=[
                (
                    "id",
                    models.UUIDField(default=events.formats.new_id, editable=False, primary_key=True, serialize=False),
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
                ("name", models.CharField(blank=True, max_length=200)),
                ("email", models.CharField(blank=True, max_length=254)),
                ("country", models.CharField(blank=True, max_length=2)),
                ("created_at", models.DateTimeField()),
                (
                    "operator",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="players",
                        to="operators.operator",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Balance",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("currency", models.CharField(max_length=3)),
                ("amount", models.BigIntegerField(default=0)),
                (
                    "player",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="balances",
                        to="wallets.player",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Transfer",
            fields=[
                (
                    "id",
                    models.UUIDField(default=events.formats.new_id, editable=False, primary_key=True, serialize=False),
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
                ("created_at", models.DateTimeField()),
                (
                    "event",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="transfer", to="events.event"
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
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="transfers",
                        to="wallets.player",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "account",
                    models.CharField(
                        choices=[
                            ("player", "Player's balance"),
                            ("held", "Stakes in play"),
                            ("house", "House"),
                            ("clearing", "Operator's clearing"),
                        ],
                        max_length=16,
                    ),
                ),
                ("currency", models.CharField(max_length=3)),
                ("amount", models.BigIntegerField()),
                ("created_at", models.DateTimeField()),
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
                    "transfer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="entries", to="wallets.transfer"
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "entries",
            },
        ),
        migrations.AddConstraint(
            model_name="player",
            constraint=models.UniqueConstraint(fields=("operator", "external_id"), name="player_of_operator"),
        ),
        migrations.AddConstraint(
            model_name="balance",
            constraint=models.UniqueConstraint(fields=("player", "currency"), name="balance_in_currency"),
        ),
        migrations.AddConstraint(
            model_name="balance",
            constraint=models.CheckConstraint(condition=models.Q(("amount__gte", 0)), name="balance_not_negative"),
        ),
        migrations.AddIndex(
            model_name="transfer",
            index=models.Index(fields=["round_id"], name="transfer_by_round"),
        ),
        migrations.AddIndex(
            model_name="transfer",
            index=models.Index(fields=["player", "created_at"], name="transfer_by_player"),
        ),
        migrations.AddIndex(
            model_name="transfer",
            index=models.Index(fields=["operator", "created_at"], name="transfer_by_time"),
        ),
        migrations.AddIndex(
            model_name="transfer",
            index=models.Index(
                condition=models.Q(("reference", ""), _negated=True), fields=["reference"], name="transfer_by_reference"
            ),
        ),
        migrations.AddConstraint(
            model_name="transfer",
            constraint=models.UniqueConstraint(
                condition=models.Q(("kind", "stake")), fields=("bet_id", "stake_number"), name="stake_held_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="transfer",
            constraint=models.UniqueConstraint(
                condition=models.Q(("kind__in", ["payout", "refund"])),
                fields=("bet_id", "stake_number"),
                name="stake_released_once",
            ),
        ),
        migrations.AddConstraint(
            model_name="entry",
            constraint=models.CheckConstraint(
                condition=models.Q(("amount", 0), _negated=True), name="entry_moves_money"
            ),
        ),
    ]
