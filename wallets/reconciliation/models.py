from django.db import models

from core.formats import new_id
from operators.models import Operator


class Reconciliation(models.Model):
    """One comparison of a statement with the ledger. The statement itself is not kept."""

    id = models.UUIDField(primary_key=True, default=new_id, editable=False)
    operator = models.ForeignKey(Operator, models.PROTECT, related_name="reconciliations")
    file_name = models.CharField("statement", max_length=200)
    sha256 = models.CharField(max_length=64)
    since = models.DateTimeField("from")
    until = models.DateTimeField("up to")
    kinds = models.JSONField()
    lines = models.PositiveIntegerField()
    agreed = models.PositiveIntegerField()
    missing = models.PositiveIntegerField()
    extra = models.PositiveIntegerField()
    different = models.PositiveIntegerField()
    outside = models.PositiveIntegerField(default=0)
    findings = models.JSONField(help_text="The first of each sort.")
    all_findings = models.BinaryField(default=b"", help_text="Compressed JSON. Version 1.0 kept only `findings`.")
    made_by = models.CharField(max_length=64)
    made_at = models.DateTimeField("compared")

    class Meta:
        db_table = "reconciliation_reconciliation"

    def __str__(self) -> str:
        return self.file_name

    @property
    def not_compared(self) -> int:
        """How many lines are of types that were not chosen."""
        return self.lines - self.agreed - self.extra - self.different - self.outside
