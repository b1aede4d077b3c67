from django.db import migrations, models


class Migration(migrations.Migration):
    replaces = [("spread", "0001_initial")]

    dependencies = [("core", "0002_guards")]

    operations = [
        migrations.CreateModel(
            name="Part",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("job", models.UUIDField(db_index=True)),
                ("task", models.CharField(max_length=200)),
                ("arguments", models.JSONField()),
                ("wanted_until", models.DateTimeField(help_text="Whoever waits keeps moving it on.")),
                (
                    "taken_until",
                    models.DateTimeField(help_text="The worker that took it keeps moving it on.", null=True),
                ),
                ("outcome", models.JSONField(help_text="Holds `result` or `error`.", null=True)),
            ],
            options={"db_table": "spread_part"},
        ),
    ]
