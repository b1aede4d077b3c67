from django.db import migrations

from events.guards import append_only, sql_files


class Migration(migrations.Migration):
    dependencies = [("events", "0001_initial")]

    operations = [sql_files(__file__, "chains"), append_only("events_event", "events_leaf")]
