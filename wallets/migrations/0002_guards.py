from django.db import migrations

from core.guards import append_only, sql_files


class Migration(migrations.Migration):
    dependencies = [("wallets", "0001_initial"), ("core", "0002_guards")]

    operations = [sql_files(__file__, "ledger"), append_only("wallets_transfer", "wallets_entry", "wallets_adjustment")]
