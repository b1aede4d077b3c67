from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("wallets", "0003_adjustments"),
    ]

    operations = [
        migrations.AddField(
            model_name="player",
            name="erased_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="player",
            name="protection",
            field=models.UUIDField(
                editable=False,
                help_text="New with each change of the player's own limits, exclusions or stops.",
                null=True,
            ),
        ),
    ]
