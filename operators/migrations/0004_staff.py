import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import core.formats


class Migration(migrations.Migration):
    replaces = [("staff", "0001_initial")]

    dependencies = [("operators", "0003_approvals")]

    operations = [
        migrations.CreateModel(
            name="Invitation",
            fields=[
                (
                    "id",
                    models.UUIDField(default=core.formats.new_id, editable=False, primary_key=True, serialize=False),
                ),
                (
                    "operator",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="invitations", to="operators.operator"
                    ),
                ),
                ("email", models.EmailField(max_length=150)),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("manager", "Manager"),
                            ("compliance", "Compliance"),
                            ("finance", "Finance"),
                            ("support", "Support"),
                            ("regulator", "Regulator (read-only)"),
                        ],
                        max_length=16,
                    ),
                ),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                ("created_by", models.CharField(max_length=64)),
                ("created_at", models.DateTimeField(verbose_name="sent")),
                (
                    "ends_at",
                    models.DateTimeField(
                        help_text="Moved to the moment when it is used or withdrawn.", verbose_name="works until"
                    ),
                ),
            ],
            options={"db_table": "staff_invitation"},
        ),
        migrations.CreateModel(
            name="SecondFactor",
            fields=[
                (
                    "staff",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("encrypted_key", models.TextField()),
                ("encrypted_recovery_codes", models.TextField(help_text="Those not used yet.")),
                (
                    "last_step",
                    models.BigIntegerField(
                        help_text="The half minute of the app's last code, so that none works twice."
                    ),
                ),
            ],
            options={"db_table": "staff_secondfactor"},
        ),
    ]
