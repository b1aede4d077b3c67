from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.utils import timezone

from core.guards import append_only


def note_unknown_mode(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """A PostgreSQL database with operators and no demo may be a production one, migrated with the mode forgotten."""
    operators = apps.get_model("operators", "Operator").objects
    has_demo = operators.filter(slug="demo", staff__username="manager").exists()
    if schema_editor.connection.vendor == "postgresql" and operators.exists() and not has_demo:
        apps.get_model("config", "DatabaseMode").objects.create(mode="unknown", recorded_at=timezone.now())


class Migration(migrations.Migration):
    initial = True

    dependencies = [("core", "0002_guards"), ("operators", "0001_initial")]

    operations = [
        migrations.CreateModel(
            name="DatabaseMode",
            fields=[
                (
                    "mode",
                    models.CharField(
                        choices=[("production", "Production"), ("unknown", "Written by 1.0.0, which recorded no mode")],
                        max_length=16,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("recorded_at", models.DateTimeField()),
            ],
        ),
        append_only("config_databasemode"),
        migrations.RunPython(note_unknown_mode, migrations.RunPython.noop),
    ]
