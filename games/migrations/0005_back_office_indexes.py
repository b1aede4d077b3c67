from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("games", "0004_rule_version_figures"),
        ("operators", "0003_origins_and_key_addresses"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="round",
            index=models.Index(
                condition=models.Q(("status", "void")), fields=["operator", "opened_at"], name="void_round"
            ),
        ),
    ]
