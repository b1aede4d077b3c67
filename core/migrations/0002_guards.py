from django.db import migrations

from core.guards import append_only, sql_files


class Migration(migrations.Migration):
    replaces = [("events", "0002_guards")]

    dependencies = [("core", "0001_initial")]

    operations = [sql_files(__file__, "chains"), append_only("events_event", "events_leaf")]
