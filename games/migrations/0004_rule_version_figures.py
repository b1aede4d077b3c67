from dataclasses import asdict

from django.db import migrations, models

from events.guards import append_only
from games.engine.schema import parse_rules
from games.maths.exact.analysis import analyse

GUARD = append_only("games_ruleversion")


def analyse_versions(apps, schema_editor):  # type: ignore[no-untyped-def]
    for version in apps.get_model("games", "RuleVersion").objects.all():
        version.figures = asdict(analyse(parse_rules(version.rules)))
        version.save(update_fields=["figures"])


class Migration(migrations.Migration):
    dependencies = [("games", "0003_launch_details")]

    operations = [
        migrations.RunPython(GUARD.reverse_code, GUARD.code),  # type: ignore[arg-type]
        migrations.AddField(
            model_name="ruleversion",
            name="figures",
            field=models.JSONField(default=dict, help_text="The exact analysis of these rules, made with the version."),
            preserve_default=False,
        ),
        migrations.RunPython(analyse_versions, migrations.RunPython.noop),
        GUARD,
    ]
