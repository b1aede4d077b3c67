from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("operators", "0002_wallet_kinds"),
    ]

    operations = [
        migrations.AddField(
            model_name="operator",
            name="origins",
            field=models.JSONField(
                default=list, help_text="The sites that may frame the page or call the player's API."
            ),
        ),
        migrations.AddField(
            model_name="operator",
            name="revision",
            field=models.UUIDField(
                editable=False,
                help_text="New with each change of its profile, its stops or its limits for all.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="operatorkey",
            name="addresses",
            field=models.JSONField(default=list, help_text="The networks that it may be used from; if none, any."),
        ),
        migrations.AddField(
            model_name="operatorkey",
            name="used_at",
            field=models.DateTimeField(help_text="Its latest use, to the minute.", null=True),
        ),
    ]
