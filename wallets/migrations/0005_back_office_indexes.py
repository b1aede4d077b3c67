import django.db.models.functions.text
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("events", "0002_guards"),
        ("operators", "0003_origins_and_key_addresses"),
        ("wallets", "0004_player_protection"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="player",
            index=models.Index(django.db.models.functions.text.Upper("name"), name="player_by_name"),
        ),
        migrations.AddIndex(
            model_name="player",
            index=models.Index(django.db.models.functions.text.Upper("email"), name="player_by_email"),
        ),
        migrations.AddIndex(
            model_name="player",
            index=models.Index(
                condition=models.Q(("is_test", True)), fields=["operator", "external_id"], name="test_player"
            ),
        ),
        migrations.AddIndex(
            model_name="transfer",
            index=models.Index(
                condition=models.Q(("kind__in", ["deposit", "withdrawal", "refund", "adjustment"])),
                fields=["operator", "kind", "created_at"],
                name="rare_transfer_by_kind",
            ),
        ),
    ]
