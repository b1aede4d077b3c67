from django.db import migrations, models

from operators.wallet_types import wallet_choices


class Migration(migrations.Migration):
    dependencies = [("operators", "0007_queue_items_and_followers")]

    operations = [
        migrations.AlterField(
            "operator", "wallet", models.CharField(choices=wallet_choices, default="transfer", max_length=16)
        ),
    ]
