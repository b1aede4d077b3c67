from django.db import migrations, models


class Migration(migrations.Migration):
    replaces = [("odds", "0001_initial")]

    dependencies = [("games", "0002_guards")]

    operations = [
        migrations.CreateModel(
            name="Study",
            fields=[
                (
                    "digest",
                    models.CharField(
                        help_text="SHA-256 of the rules.", max_length=64, primary_key=True, serialize=False
                    ),
                ),
                ("rules", models.JSONField()),
                ("due_at", models.DateTimeField(help_text="When a worker may start on it. Null once done.", null=True)),
                (
                    "taken_until",
                    models.DateTimeField(help_text="Until then, a worker that started on it is left to it.", null=True),
                ),
                (
                    "by_count",
                    models.JSONField(
                        help_text="Simulated sums by true count. Empty if no count is possible.", null=True
                    ),
                ),
                ("rule_costs", models.JSONField(null=True)),
            ],
            options={
                "db_table": "odds_study",
                "indexes": [
                    models.Index(condition=models.Q(("due_at__isnull", False)), fields=["due_at"], name="study_due")
                ],
            },
        ),
    ]
