import json

from django.db import migrations, models
from django.db.migrations.state import StateApps
from django.utils import timezone


def take_links_out_of_responses(apps: StateApps, schema_editor: object) -> None:
    """A stored response to a bet gets its links from the session, where they can be erased."""
    stored = apps.get_model("core", "IdempotencyRecord").objects
    linked = stored.filter(status=200, body__regex='"(lobby|deposit)_url":"').order_by("pk")
    batch = list(linked[:500])
    while batch:
        for each in batch:
            view = json.loads(each.body)
            view["session"] |= {"lobby_url": None, "deposit_url": None}
            each.body = json.dumps(view, separators=(",", ":"))
        stored.bulk_update(batch, ["body"], batch_size=100)
        batch = list(linked.filter(pk__gt=batch[-1].pk)[:500])


def take_back_false_notices(apps: StateApps, schema_editor: object) -> None:
    """Release 1.0 stored details again after an erasure, and went on saying that they were erased."""
    later = apps.get_model("games", "Session").objects.filter(
        player=models.OuterRef("pk"), opened_at__gt=models.OuterRef("erased_at")
    )
    erased = apps.get_model("wallets", "Player").objects.exclude(erased_at=None)
    back = erased.filter(models.Exists(later) | ~models.Q(name="", email="", country=""))
    for operator_id in set(back.values_list("operator_id", flat=True)):
        apps.get_model("operators", "Alert").objects.create(
            operator_id=operator_id,
            key="erasures-undone",
            severity="warning",
            title="Personal data was stored again after an erasure",
            detail="These players were sent or launched again after their erasure. Erase each once more, unless they "
            "have come back.\n\n"
            + "\n".join(back.filter(operator_id=operator_id).values_list("external_id", flat=True)),
            raised_at=timezone.now(),
        )
    back.update(erased_at=None)


class Migration(migrations.Migration):
    dependencies = [("games", "0005_tables"), ("operators", "0001_initial"), ("operators", "0002_alerts")]

    operations = [
        migrations.AddField(
            model_name="table",
            name="retired_at",
            field=models.DateTimeField(help_text="Since when it is out of the lobby and takes no bet.", null=True),
        ),
        migrations.AlterField(
            model_name="table",
            name="kind",
            field=models.CharField(
                choices=[
                    ("private", "Single-player: each player has a shoe"),
                    ("shared", "Multiplayer: one shoe, on a clock"),
                ],
                max_length=8,
            ),
        ),
        migrations.AddField(
            model_name="shoe",
            name="unweighed",
            field=models.BooleanField(default=False, help_text="It is retired, and waits to be checked for counters."),
        ),
        migrations.AddIndex(
            model_name="shoe",
            index=models.Index(condition=models.Q(("unweighed", True)), fields=["retired_at"], name="unweighed_shoe"),
        ),
        migrations.RunPython(take_links_out_of_responses, migrations.RunPython.noop),
        migrations.RunPython(take_back_false_notices, migrations.RunPython.noop),
    ]
