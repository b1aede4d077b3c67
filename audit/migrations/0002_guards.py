from django.db import migrations

from core.guards import append_only


class Migration(migrations.Migration):
    dependencies = [("audit", "0001_initial"), ("core", "0002_guards")]

    operations = [append_only("audit_checkpoint", "audit_logkey")]
