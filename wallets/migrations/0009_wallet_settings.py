from typing import Any

from django.db import migrations, models


def move_key_to_settings(apps: Any, schema_editor: object) -> None:
    for wallet in apps.get_model("wallets", "Wallet").objects.exclude(hub88_public_key=""):
        wallet.settings = {"hub88_public_key": wallet.hub88_public_key}
        wallet.save(update_fields=["settings"])


def move_key_to_column(apps: Any, schema_editor: object) -> None:
    for wallet in apps.get_model("wallets", "Wallet").objects.all():
        wallet.hub88_public_key = wallet.settings.get("hub88_public_key", "")
        wallet.save(update_fields=["hub88_public_key"])


class Migration(migrations.Migration):
    dependencies = [("wallets", "0008_all_findings")]

    operations = [
        migrations.AddField(
            "wallet",
            "settings",
            models.JSONField(blank=True, default=dict, help_text="The values of its protocol's own settings."),
        ),
        migrations.RunPython(move_key_to_settings, move_key_to_column),
        migrations.RemoveField("wallet", "hub88_public_key"),
    ]
