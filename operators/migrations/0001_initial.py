import django.contrib.auth.models
import django.contrib.auth.validators
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import core.formats


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
    ]

    operations = [
        migrations.CreateModel(
            name="Operator",
            fields=[
                (
                    "id",
                    models.UUIDField(default=core.formats.new_id, editable=False, primary_key=True, serialize=False),
                ),
                ("slug", models.SlugField(unique=True)),
                ("name", models.CharField(max_length=100)),
                ("time_zone", models.CharField(default="UTC", max_length=64)),
                (
                    "jurisdiction",
                    models.CharField(
                        choices=[
                            ("generic", "Generic (GLI)"),
                            ("malta", "Malta"),
                            ("italy", "Italy"),
                            ("uk", "United Kingdom"),
                        ],
                        default="generic",
                        max_length=16,
                    ),
                ),
                ("currencies", models.JSONField(default=list)),
                (
                    "wallet",
                    models.CharField(
                        choices=[
                            ("transfer", "Transfer"),
                            ("seamless", "Seamless"),
                            ("hub88", "Seamless, through Hub88"),
                        ],
                        default="transfer",
                        max_length=16,
                    ),
                ),
                (
                    "origins",
                    models.JSONField(
                        default=list, help_text="The sites that may frame the page or call the player's API."
                    ),
                ),
                (
                    "revision",
                    models.UUIDField(
                        editable=False,
                        help_text="New with each change of its profile, its stops or its limits for all.",
                        null=True,
                    ),
                ),
                ("created_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="OperatorKey",
            fields=[
                (
                    "id",
                    models.UUIDField(default=core.formats.new_id, editable=False, primary_key=True, serialize=False),
                ),
                (
                    "operator",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="keys", to="operators.operator"
                    ),
                ),
                ("label", models.CharField(max_length=100)),
                (
                    "hint",
                    models.CharField(help_text="The key's first characters, to tell it from others.", max_length=12),
                ),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                ("scopes", models.JSONField()),
                (
                    "addresses",
                    models.JSONField(default=list, help_text="The networks that it may be used from; if none, any."),
                ),
                ("created_at", models.DateTimeField()),
                ("used_at", models.DateTimeField(help_text="Its latest use, to the minute.", null=True)),
                ("ends_at", models.DateTimeField(blank=True, help_text="When the key stops working.", null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Staff",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                ("last_login", models.DateTimeField(blank=True, null=True, verbose_name="last login")),
                (
                    "is_superuser",
                    models.BooleanField(
                        default=False,
                        help_text="Designates that this user has all permissions without explicitly assigning them.",
                        verbose_name="superuser status",
                    ),
                ),
                (
                    "username",
                    models.CharField(
                        error_messages={"unique": "A user with that username already exists."},
                        help_text="Required. 150 characters or fewer. Letters, digits and @/./+/-/_ only.",
                        max_length=150,
                        unique=True,
                        validators=[django.contrib.auth.validators.UnicodeUsernameValidator()],
                        verbose_name="username",
                    ),
                ),
                ("first_name", models.CharField(blank=True, max_length=150, verbose_name="first name")),
                ("last_name", models.CharField(blank=True, max_length=150, verbose_name="last name")),
                ("email", models.EmailField(blank=True, max_length=254, verbose_name="email address")),
                (
                    "is_staff",
                    models.BooleanField(
                        default=False,
                        help_text="Designates whether the user can log into this admin site.",
                        verbose_name="staff status",
                    ),
                ),
                (
                    "is_active",
                    models.BooleanField(
                        default=True,
                        help_text="Designates whether this user should be treated as active. Unselect this instead of deleting accounts.",
                        verbose_name="active",
                    ),
                ),
                ("date_joined", models.DateTimeField(default=django.utils.timezone.now, verbose_name="date joined")),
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
                        default="support",
                        max_length=16,
                    ),
                ),
                (
                    "groups",
                    models.ManyToManyField(
                        blank=True,
                        help_text="The groups this user belongs to. A user will get all permissions granted to each of their groups.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.group",
                        verbose_name="groups",
                    ),
                ),
                (
                    "user_permissions",
                    models.ManyToManyField(
                        blank=True,
                        help_text="Specific permissions for this user.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.permission",
                        verbose_name="user permissions",
                    ),
                ),
                ("operators", models.ManyToManyField(blank=True, related_name="staff", to="operators.operator")),
            ],
            options={
                "verbose_name": "staff member",
                "verbose_name_plural": "staff",
            },
            managers=[
                ("objects", django.contrib.auth.models.UserManager()),
            ],
        ),
    ]
