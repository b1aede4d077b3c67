import django.db.models.deletion
from django.db import migrations, models

import events.formats


class Migration(migrations.Migration):
    dependencies = [
        ("events", "0002_guards"),
        ("games", "0003_launch_details"),
        ("operators", "0003_origins_and_key_addresses"),
        ("reports", "0001_initial"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="moneyday",
            name="to_house",
        ),
        migrations.AlterField(
            model_name="moneyday",
            name="to_players",
            field=models.BigIntegerField(
                default=0, help_text="To the balances kept here, so not to a seamless wallet."
            ),
        ),
        migrations.AlterField(
            model_name="playday",
            name="adjusted",
            field=models.BigIntegerField(default=0, help_text="What they paid to players."),
        ),
        migrations.CreateModel(
            name="Export",
            fields=[
                (
                    "id",
                    models.UUIDField(default=events.formats.new_id, editable=False, primary_key=True, serialize=False),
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
                (
                    "operator",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="operators.operator"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ExportPart",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("attempt", models.PositiveSmallIntegerField()),
                ("content", models.BinaryField()),
                (
                    "export",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="parts", to="reports.export"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="WinThreshold",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("currency", models.CharField(max_length=3)),
                (
                    "amount",
                    models.BigIntegerField(help_text="Null stands for the greatest bet of each table.", null=True),
                ),
                ("since", models.DateTimeField()),
                (
                    "operator",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="operators.operator"
                    ),
                ),
            ],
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
                ("currency", models.CharField(max_length=3)),
                ("threshold", models.BigIntegerField()),
                ("won_at", models.DateTimeField()),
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
            ],
            options={
                "indexes": [models.Index(fields=["operator", "won_at"], name="large_win_by_time")],
            },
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
                        to="events.event",
                    ),
                ),
                ("time", models.DateTimeField()),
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
                "indexes": [models.Index(fields=["operator", "time"], name="significant_event_by_time")],
            },
        ),
    ]
