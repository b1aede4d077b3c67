import json
from uuid import uuid4

from django.db import migrations, models
from django.db.migrations.state import StateApps
from django.utils import timezone


def one_table_in_the_uk(apps: StateApps, schema_editor: object) -> None:
    apps.get_model("wallets", "Profile").objects.filter(jurisdiction="uk").update(one_table_at_a_time=True)


def forget_usage(apps: StateApps, schema_editor: object) -> None:
    """A meter is a cache in the old form. One of another time zone is rebuilt from the events when it is next read."""
    blank = {"time_zone": "", "idle_seconds": 0, "tallies": {}, "sessions": {}, "play": {}}
    apps.get_model("wallets", "Meter").objects.update(usage=json.dumps(blank), position=2**62)


def note_unstated_sources(apps: StateApps, schema_editor: object) -> None:
    """Release 1.0 did not keep whether the API was given a source, so each exclusion that it set is treated as unstated."""
    set_by_api = apps.get_model("core", "Event").objects.filter(
        subject=models.OuterRef("pk"), kind="exclusion.set", actor__startswith="key:"
    )
    exclusions = apps.get_model("wallets", "Exclusion").objects
    exclusions.filter(models.Exists(set_by_api), source="operator").update(source="unstated")


def share_exclusions_among_twins(apps: StateApps, schema_editor: object) -> None:
    players, exclusions = apps.get_model("wallets", "Player").objects, apps.get_model("wallets", "Exclusion").objects
    named: dict[object, list[str]] = {}
    for operator_id, uuid in players.filter(is_twin=True).values_list("operator_id", "uuid").distinct():
        twins = players.filter(operator_id=operator_id, uuid=uuid).order_by("created_at")
        named.setdefault(operator_id, []).append(" and ".join(twin.external_id for twin in twins))
        by_length = exclusions.filter(player__in=twins).order_by(models.F("ends_at").asc(nulls_last=True))
        for source, longest in {each.source: each for each in by_length}.items():
            shared = {"operator_id": operator_id, "started_at": longest.started_at, "ends_at": longest.ends_at}
            for twin in twins:
                exclusions.update_or_create(player=twin, source=source, defaults=shared)
        twins.update(protection=uuid4())
    for operator_id, groups in named.items():
        apps.get_model("operators", "Alert").objects.create(
            operator_id=operator_id,
            key="twin-players",
            severity="warning",
            title="Some players have two accounts, whose ids differ only in case",
            detail="Each account keeps its own balance and limits, and they now share their exclusions. Move the money "
            "to one of them, give it the other's limits, and use only its spelling.\n\n" + "\n".join(groups),
            raised_at=timezone.now(),
        )


class Migration(migrations.Migration):
    dependencies = [("operators", "0002_alerts"), ("wallets", "0006_player_identity")]

    operations = [
        migrations.AddField(
            model_name="profile",
            name="one_table_at_a_time",
            field=models.BooleanField(default=False, verbose_name="a player plays at one table at a time"),
        ),
        migrations.AlterField(
            model_name="exclusion",
            name="source",
            field=models.CharField(
                choices=[
                    ("player", "Player"),
                    ("operator", "Operator"),
                    ("jurisdiction", "Jurisdiction"),
                    ("unstated", "Not stated"),
                ],
                max_length=12,
                verbose_name="set by",
            ),
        ),
        migrations.RunPython(one_table_in_the_uk, migrations.RunPython.noop),
        migrations.RunPython(forget_usage, migrations.RunPython.noop),
        migrations.RunPython(note_unstated_sources, migrations.RunPython.noop),
        migrations.RunPython(share_exclusions_among_twins, migrations.RunPython.noop),
    ]
