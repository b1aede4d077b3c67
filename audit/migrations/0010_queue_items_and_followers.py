from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("audit", "0009_status_labels")]

    operations = [
        migrations.RenameField("export", "attempt", "tries"),
        migrations.AlterField("export", "tries", models.PositiveIntegerField(default=0)),
        migrations.AlterField("export", "due_at", models.DateTimeField("next try", null=True, db_index=True)),
        migrations.RenameField("pack", "attempts", "tries"),
        migrations.AlterField("pack", "tries", models.PositiveIntegerField(default=0)),
        migrations.AlterField("pack", "due_at", models.DateTimeField("next try", null=True)),
        migrations.AlterField("pack", "requested_at", models.DateTimeField("requested")),
        migrations.RemoveField("position", "time_zone"),
        migrations.RemoveField("gradingposition", "time_zone"),
        migrations.AlterModelTable("watch", "audit_watch"),
        migrations.RenameModel("Watch", "IntegrityCheck"),
        migrations.RenameField("integritycheck", "duty", "scope"),
        migrations.RenameField("integritycheck", "leaves", "next_leaf"),
        migrations.AlterField(
            "winthreshold",
            "amount",
            models.BigIntegerField(null=True, help_text="Null stands for the maximum bet of each table."),
        ),
    ]
