from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("audit", "0006_reports")]

    operations = [
        migrations.AddField(
            model_name="watch",
            name="requested_at",
            field=models.DateTimeField(help_text="Set while a full check that staff started is running.", null=True),
        ),
        migrations.AlterField(
            model_name="watch",
            name="duty",
            field=models.CharField(
                choices=[
                    ("new", "New events and rounds"),
                    ("patrol", "Full check of all history"),
                    ("code", "Software"),
                ],
                max_length=8,
                primary_key=True,
                serialize=False,
            ),
        ),
    ]
