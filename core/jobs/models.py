from django.db import models


class Part(models.Model):
    """One call of a task. It exists only while somebody waits for its result."""

    job = models.UUIDField(db_index=True)
    task = models.CharField(max_length=200)
    arguments = models.JSONField()
    wanted_until = models.DateTimeField(help_text="Whoever waits keeps moving it on.")
    taken_until = models.DateTimeField(null=True, help_text="The worker that took it keeps moving it on.")
    outcome = models.JSONField(null=True, help_text="Holds `result` or `error`.")

    class Meta:
        db_table = "spread_part"

    def __str__(self) -> str:
        return f"part {self.pk} of {self.task}"
