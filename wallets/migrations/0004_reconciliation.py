import django.db.models.deletion
from django.db import migrations, models

import core.formats


class Migration(migrations.Migration):
    replaces = [("reconciliation", "0001_initial")]

    dependencies = [("operators", "0001_initial"), ("wallets", "0003_protection")]

    operations = [
        migrations.CreateModel(
            name="Reconciliation",
            fields=[
                (
                    "id",
                    models.UUIDField(default=core.formats.new_id, editable=False, primary_key=True, serialize=False),
                ),
                (
                    "operator",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="reconciliations",
                        to="operators.operator",
                    ),
                ),
                ("file_name", models.CharField(max_length=200, verbose_name="statement")),
                ("sha256", models.CharField(max_length=64)),
                ("since", models.DateTimeField(verbose_name="from")),
                ("until", models.DateTimeField(verbose_name="up to")),
                ("kinds", models.JSONField()),
                ("lines", models.PositiveIntegerField()),
                ("agreed", models.PositiveIntegerField()),
                ("missing", models.PositiveIntegerField()),
                ("extra", models.PositiveIntegerField()),
                ("different", models.PositiveIntegerField()),
                ("findings", models.JSONField(help_text="The first of each sort.")),
                ("made_by", models.CharField(max_length=64)),
                ("made_at", models.DateTimeField(verbose_name="compared")),
            ],
            options={"db_table": "reconciliation_reconciliation"},
        ),
    ]
