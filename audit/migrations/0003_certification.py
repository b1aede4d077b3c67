import django.db.models.deletion
from django.db import migrations, models

import core.formats


class Migration(migrations.Migration):
    replaces = [("certification", "0001_initial")]

    dependencies = [("audit", "0002_guards"), ("games", "0001_initial")]

    operations = [
        migrations.CreateModel(
            name="Pack",
            fields=[
                (
                    "id",
                    models.UUIDField(default=core.formats.new_id, editable=False, primary_key=True, serialize=False),
                ),
                (
                    "rule_version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="packs", to="games.ruleversion"
                    ),
                ),
                (
                    "seed",
                    models.PositiveIntegerField(help_text="Counts the version's packs, so that each is a new sample."),
                ),
                ("requested_by", models.CharField(max_length=64)),
                ("requested_at", models.DateTimeField(verbose_name="asked")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("waiting", "Being made"),
                            ("ready", "Ready"),
                            ("check_failed", "Ready; a check failed"),
                            ("broken", "Could not be made"),
                        ],
                        default="waiting",
                        max_length=12,
                    ),
                ),
                ("due_at", models.DateTimeField(help_text="When a worker may start on it, or start again.", null=True)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("archive", models.BinaryField(default=b"", help_text="A ZIP file.")),
                ("sha256", models.CharField(blank=True, max_length=64, verbose_name="SHA-256 of the ZIP file")),
            ],
            options={
                "db_table": "certification_pack",
                "verbose_name": "certification pack",
                "constraints": [models.UniqueConstraint(fields=("rule_version", "seed"), name="pack_of_rule_version")],
            },
        ),
    ]
