from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("operators", "0006_requester_and_form")]

    operations = [
        migrations.AlterField("mail", "tries", models.PositiveIntegerField(default=0)),
        migrations.RenameField("webhook", "free_at", "due_at"),
        migrations.AlterField("webhook", "due_at", models.DateTimeField("next try")),
        migrations.AddField("webhook", "tries", models.PositiveIntegerField(default=0)),
        migrations.AlterField("webhook", "next_leaf", models.BigIntegerField(default=0)),
        migrations.AlterField(
            "message",
            "state",
            models.CharField(
                choices=[("pending", "Pending"), ("delivered", "Delivered"), ("failed", "Given up")],
                default="pending",
                max_length=12,
            ),
        ),
    ]
