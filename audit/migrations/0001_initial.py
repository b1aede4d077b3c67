from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Checkpoint",
            fields=[
                (
                    "number",
                    models.BigIntegerField(
                        help_text="From 1, so no two can follow the same one.", primary_key=True, serialize=False
                    ),
                ),
                ("size", models.BigIntegerField(db_index=True)),
                ("note", models.TextField()),
                ("signed_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="LogKey",
            fields=[
                ("key", models.CharField(max_length=200, primary_key=True, serialize=False)),
                ("first_used_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Tile",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "level", "number", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("level", models.PositiveSmallIntegerField()),
                ("number", models.BigIntegerField()),
                ("hashes", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="Watch",
            fields=[
                (
                    "duty",
                    models.CharField(
                        choices=[
                            ("new", "New events and rounds"),
                            ("patrol", "All history, round and round"),
                            ("code", "The code manifest"),
                        ],
                        max_length=8,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("leaves", models.BigIntegerField(default=0)),
                ("checked_at", models.DateTimeField(null=True)),
                ("fault", models.TextField(blank=True)),
            ],
        ),
    ]
