from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("operators", "0001_initial"),
    ]

    operations = [
        migrations.AlterField(
            model_name="operator",
            name="wallet",
            field=models.CharField(
                choices=[("transfer", "Transfer"), ("seamless", "Seamless"), ("hub88", "Seamless, through Hub88")],
                default="transfer",
                max_length=16,
            ),
        ),
    ]
