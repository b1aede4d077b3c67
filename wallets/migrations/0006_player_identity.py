import json
from uuid import UUID

from anyascii import anyascii
from django.db import migrations, models
from django.db.migrations.state import StateApps


def note_uuids(apps: StateApps, schema_editor: object) -> None:
    """Of players whose ids differ only in case, all but the first are twins."""
    players = apps.get_model("wallets", "Player").objects
    shaped = players.filter(external_id__regex=r"^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$")
    seen, noted = set(), list(shaped.order_by("created_at", "id").only("operator_id", "external_id"))
    for player in noted:
        player.uuid = UUID(player.external_id)
        player.is_twin = (player.operator_id, player.uuid) in seen
        seen.add((player.operator_id, player.uuid))
    players.bulk_update(noted, ["uuid", "is_twin"], batch_size=200)


def note_plain_names(apps: StateApps, schema_editor: object) -> None:
    players = apps.get_model("wallets", "Player").objects
    named = list(players.exclude(name="").only("name"))
    for player in named:
        player.plain_name = anyascii(player.name).lower()
    players.bulk_update(named, ["plain_name"], batch_size=200)


def note_test_changes(apps: StateApps, schema_editor: object) -> None:
    changes: dict[str, list[int]] = {}
    for event in apps.get_model("core", "Event").objects.filter(kind="player.changed", canonical__contains='"is_test"'):
        if "is_test" in json.loads(event.canonical)["body"]["fields"]:
            changes.setdefault(event.stream_id.removeprefix("player/"), []).append(event.id)
    for player_id, event_ids in changes.items():
        apps.get_model("wallets", "Player").objects.filter(pk=player_id).update(test_changes=event_ids)


class Migration(migrations.Migration):
    dependencies = [("operators", "0001_initial"), ("wallets", "0005_remote")]

    operations = [
        migrations.AddField(
            model_name="player",
            name="is_twin",
            field=models.BooleanField(
                default=False,
                editable=False,
                help_text="Release 1.0 made it beside a player whose UUID differs only in case.",
            ),
        ),
        migrations.AddField(
            model_name="player",
            name="test_changes",
            field=models.JSONField(default=list, editable=False, help_text="The ids of the events that changed that."),
        ),
        migrations.AddField(
            model_name="player",
            name="uuid",
            field=models.UUIDField(
                editable=False, help_text="The same id, if it is a UUID, which has no case.", null=True
            ),
        ),
        migrations.AddField(
            model_name="player",
            name="plain_name",
            field=models.TextField(blank=True, editable=False, help_text="The name as searches read it."),
        ),
        migrations.RemoveIndex(model_name="player", name="player_by_name"),
        migrations.AddIndex(
            model_name="player",
            index=models.Index(fields=["uuid"], name="player_by_uuid"),
        ),
        migrations.AddConstraint(
            model_name="player",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_twin", False)), fields=("operator", "uuid"), name="one_uuid"
            ),
        ),
        migrations.RunPython(note_uuids, migrations.RunPython.noop),
        migrations.RunPython(note_plain_names, migrations.RunPython.noop),
        migrations.RunPython(note_test_changes, migrations.RunPython.noop),
    ]
