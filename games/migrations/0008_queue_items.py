from django.db import migrations, models
from django.db.migrations.state import StateApps


def keep_leases(apps: StateApps, schema_editor: object) -> None:
    leased = apps.get_model("games", "Study").objects.filter(due_at__isnull=False, taken_until__isnull=False)
    leased.update(tries=1, due_at=models.F("taken_until"))


class Migration(migrations.Migration):
    dependencies = [("games", "0007_counting_records")]

    operations = [
        migrations.AddField("study", "tries", models.PositiveIntegerField(default=0)),
        migrations.AlterField("study", "due_at", models.DateTimeField("next try", null=True)),
        migrations.RunPython(keep_leases, migrations.RunPython.noop),
        migrations.RemoveField("study", "taken_until"),
    ]
