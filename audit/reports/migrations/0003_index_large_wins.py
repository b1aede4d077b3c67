from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("games", "0004_rule_version_figures"),
        ("operators", "0003_origins_and_key_addresses"),
        ("reports", "0002_wins_events_and_exports"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="largewin",
            index=models.Index(fields=["operator", "currency", "won_at"], name="large_win_by_currency"),
        ),
        migrations.AddIndex(
            model_name="largewin",
            index=models.Index(fields=["table", "won_at"], name="large_win_by_table"),
        ),
    ]
