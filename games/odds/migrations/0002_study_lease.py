from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("odds", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="study",
            name="taken_until",
            field=models.DateTimeField(help_text="Until then, a worker that started on it is left to it.", null=True),
        ),
        migrations.AlterField(
            model_name="study",
            name="due_at",
            field=models.DateTimeField(help_text="When a worker may start on it. Null once done.", null=True),
        ),
    ]
