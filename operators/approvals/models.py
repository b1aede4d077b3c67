from django.db import models

from core.formats import new_id
from operators.models import Operator


class Approval(models.Model):
    """A request for a change that a second person must approve."""

    class Status(models.TextChoices):
        PENDING = "pending"
        APPROVED = "approved"
        REJECTED = "rejected"
        WITHDRAWN = "withdrawn"
        STALE = "stale", "Superseded or expired"

    id = models.UUIDField(primary_key=True, default=new_id, editable=False)
    operator = models.ForeignKey(Operator, models.PROTECT, related_name="approvals", db_index=False)
    kind = models.CharField(max_length=32)
    title = models.CharField("request", max_length=300)
    changes = models.JSONField(help_text="What the approver reads: rows of a label, an old value and a new one.")
    payload = models.JSONField(help_text="What the kind needs to make the change.")
    fingerprint = models.CharField(max_length=64, help_text="A hash of the kind and the payload.")
    basis = models.CharField(max_length=64, help_text="A hash of the state that the request depends on.")
    link = models.CharField(max_length=500, blank=True, help_text="The path of the page that it concerns.")
    reason = models.CharField(max_length=500)
    requested_by = models.CharField(max_length=64)
    requester_role = models.CharField(max_length=16, blank=True, help_text="The role that the requester had then.")
    form = models.JSONField(null=True, help_text="The path and fields of the form that made it, to submit it again.")
    requested_at = models.DateTimeField("requested")
    expires_at = models.DateTimeField("expires", help_text="Brought forward if the requester loses their access.")
    status = models.CharField(max_length=9, choices=Status, default=Status.PENDING)
    decided_by = models.CharField(max_length=64, blank=True)
    decided_at = models.DateTimeField("decided", null=True)
    note = models.CharField(max_length=500, blank=True)

    class Meta:
        db_table = "approvals_approval"
        constraints = (
            models.UniqueConstraint(
                fields=["operator", "fingerprint"], condition=models.Q(status="pending"), name="approval_asked_once"
            ),
            models.CheckConstraint(
                condition=~models.Q(status="approved", decided_by=models.F("requested_by")), name="four_eyes"
            ),
        )
        indexes = (
            models.Index(fields=["operator", "requested_at"], name="approval_by_time"),
            models.Index(fields=["decided_at"], name="approval_by_decision"),
        )

    def __str__(self) -> str:
        return self.title

    @property
    def is_pending(self) -> bool:
        return self.status == self.Status.PENDING

    @property
    def status_name(self) -> str:
        if self.status != self.Status.STALE:
            return self.get_status_display()
        return "Expired" if self.decided_at and self.expires_at <= self.decided_at else "Superseded"
