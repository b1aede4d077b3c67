from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("operators", "0003_origins_and_key_addresses"),
        ("remote", "0001_initial"),
        ("wallets", "0005_back_office_indexes"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="debit",
            index=models.Index(
                condition=models.Q(("state", "credited"), _negated=True),
                fields=["operator", "state", "created_at"],
                name="unusual_debit",
            ),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(fields=["player", "created_at"], name="delivery_of_player"),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(
                condition=models.Q(("state", "resolved")), fields=["operator", "created_at"], name="resolved_delivery"
            ),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(
                condition=models.Q(("kind", "rollback")), fields=["operator", "created_at"], name="rollback_by_time"
            ),
        ),
    ]
