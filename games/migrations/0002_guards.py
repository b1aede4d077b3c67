from django.db import migrations

from core.guards import append_only


class Migration(migrations.Migration):
    dependencies = [("games", "0001_initial"), ("core", "0002_guards")]

    operations = [append_only("games_decision", "games_ruleversion", "games_limitversion")]
