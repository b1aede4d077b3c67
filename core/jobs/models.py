from django.db import models

from core.jobs.queue import QueueItem


class Part(QueueItem):
    """One call of a task within a job. It exists only while the job's submitter waits for its result."""

    job = models.UUIDField(db_index=True)
    task = models.CharField(max_length=200)
    arguments = models.JSONField()
    wanted_until = models.DateTimeField(help_text="The job's submitter extends it for as long as it waits.")
    outcome = models.JSONField(null=True, help_text="Holds `result` or `error`.")

    class Meta:
        db_table = "spread_part"

    def __str__(self) -> str:
        return f"part {self.pk} of {self.task}"
