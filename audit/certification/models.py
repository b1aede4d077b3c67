from django.db import models

from core.formats import new_id
from core.jobs.queue import QueueItem
from games.models import RuleVersion


class Pack(QueueItem):
    """A certification pack that staff have requested, and that a worker makes."""

    class Status(models.TextChoices):
        WAITING = "waiting", "Being made"
        READY = "ready"
        CHECK_FAILED = "check_failed", "Ready; a check failed"
        BROKEN = "broken", "Could not be made"

    id = models.UUIDField(primary_key=True, default=new_id, editable=False)
    rule_version = models.ForeignKey(RuleVersion, models.PROTECT, related_name="packs")
    seed = models.PositiveIntegerField(help_text="Counts the version's packs, so that each is a new sample.")
    requested_by = models.CharField(max_length=64)
    requested_at = models.DateTimeField("requested")
    status = models.CharField(max_length=12, choices=Status, default=Status.WAITING)
    archive = models.BinaryField(default=b"", help_text="A ZIP file.")
    sha256 = models.CharField("SHA-256 of the ZIP file", max_length=64, blank=True)

    class Meta:
        db_table = "certification_pack"
        verbose_name = "certification pack"
        constraints = (models.UniqueConstraint(fields=["rule_version", "seed"], name="pack_of_rule_version"),)

    def __str__(self) -> str:
        return f"Pack {self.seed} for {self.rule_version.table}, rules {self.rule_version.number}"
