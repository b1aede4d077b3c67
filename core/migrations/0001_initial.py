import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    replaces = [("events", "0001_initial")]

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="IdempotencyRecord",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        help_text="A hash of the caller, the route and the key.", primary_key=True, serialize=False
                    ),
                ),
                ("operator_id", models.UUIDField()),
                ("request_digest", models.CharField(max_length=64)),
                ("status", models.SmallIntegerField()),
                ("body", models.TextField()),
                ("created_at", models.DateTimeField()),
            ],
            options={"db_table": "operators_storedanswer"},
        ),
        migrations.CreateModel(
            name="Sequencer",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("leaves", models.BigIntegerField(default=0)),
            ],
            options={"db_table": "events_sequencer"},
        ),
        migrations.CreateModel(
            name="Stream",
            fields=[
                ("name", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("operator_id", models.UUIDField()),
                ("length", models.BigIntegerField(default=0)),
                (
                    "head",
                    models.CharField(
                        default="0000000000000000000000000000000000000000000000000000000000000000", max_length=64
                    ),
                ),
            ],
            options={"db_table": "events_stream"},
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "stream",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="events",
                        to="core.stream",
                    ),
                ),
                ("number", models.BigIntegerField()),
                ("operator_id", models.UUIDField()),
                ("time", models.DateTimeField()),
                ("kind", models.CharField(max_length=48)),
                ("actor", models.CharField(max_length=64)),
                (
                    "subject",
                    models.UUIDField(help_text="What the event is about: a round, a table, a session.", null=True),
                ),
                ("canonical", models.TextField()),
                ("hash", models.CharField(max_length=64)),
            ],
            options={
                "db_table": "events_event",
                "indexes": [
                    models.Index(fields=["subject"], name="event_by_subject"),
                    models.Index(fields=["operator_id", "time"], name="event_by_time"),
                ],
                "constraints": [models.UniqueConstraint(fields=("stream", "number"), name="event_number_in_stream")],
            },
        ),
        migrations.CreateModel(
            name="Leaf",
            fields=[
                ("index", models.BigIntegerField(primary_key=True, serialize=False)),
                (
                    "event",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="leaf", to="core.event"
                    ),
                ),
                ("operator_id", models.UUIDField()),
            ],
            options={
                "db_table": "events_leaf",
                "indexes": [models.Index(fields=["operator_id", "index"], name="leaf_by_operator")],
            },
        ),
        migrations.CreateModel(
            name="Unsequenced",
            fields=[
                (
                    "event",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="core.event",
                    ),
                ),
            ],
            options={"db_table": "events_unsequenced"},
        ),
    ]
