from django.db import models


class DatabaseMode(models.Model):
    """A mode in which this database has been used. With no row, it has served only the embedded mode."""

    class Mode(models.TextChoices):
        PRODUCTION = "production"
        UNKNOWN = "unknown", "Written by 1.0.0, which recorded no mode"

    mode = models.CharField(primary_key=True, max_length=16, choices=Mode)
    recorded_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.mode
