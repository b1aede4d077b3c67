from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("wallets", "0007_continuous_play")]

    operations = [
        migrations.AddField("reconciliation", "outside", models.PositiveIntegerField(default=0)),
        migrations.AddField(
            "reconciliation",
            "all_findings",
            models.BinaryField(default=b"", help_text="Compressed JSON. Version 1.0 kept only `findings`."),
        ),
    ]
