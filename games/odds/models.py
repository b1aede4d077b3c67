from django.db import models


class Study(models.Model):
    """The slow part of a rule set's odds, which a worker fills in. It follows from the rules alone.

    So it is kept by rule set: versions with the same rules share one, and rules can be studied before they are saved.
    """

    digest = models.CharField(primary_key=True, max_length=64, help_text="SHA-256 of the rules.")
    rules = models.JSONField()
    due_at = models.DateTimeField(null=True, help_text="When a worker may start on it. Null once done.")
    taken_until = models.DateTimeField(null=True, help_text="Until then, a worker that started on it is left to it.")
    by_count = models.JSONField(null=True, help_text="Simulated sums by true count. Empty if no count is possible.")
    rule_costs = models.JSONField(null=True)

    class Meta:
        indexes = (models.Index(fields=["due_at"], condition=models.Q(due_at__isnull=False), name="study_due"),)

    def __str__(self) -> str:
        return f"study {self.digest[:12]}"
