from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("games", "0002_guards"),
    ]

    operations = [
        migrations.AddField(
            model_name="session",
            name="country",
            field=models.CharField(blank=True, max_length=2),
        ),
        migrations.AddField(
            model_name="session",
            name="deposit_url",
            field=models.CharField(blank=True, max_length=2000),
        ),
        migrations.AddField(
            model_name="session",
            name="ip",
            field=models.CharField(
                blank=True, help_text="As the operator gave it. In no event.", max_length=45, verbose_name="IP address"
            ),
        ),
        migrations.AddField(
            model_name="session",
            name="lobby_url",
            field=models.CharField(blank=True, max_length=2000),
        ),
        migrations.AddField(
            model_name="session",
            name="regulator_session_id",
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.AddField(
            model_name="session",
            name="regulator_ticket_id",
            field=models.CharField(blank=True, max_length=64),
        ),
    ]
