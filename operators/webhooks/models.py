from django.db import models

from core.formats import new_id
from operators.models import Operator


class Webhook(models.Model):
    """An address at which an operator takes notifications."""

    id = models.UUIDField(primary_key=True, default=new_id, editable=False)
    operator = models.ForeignKey(Operator, models.PROTECT, related_name="webhooks")
    url = models.CharField("address", max_length=500)
    kinds = models.JSONField(help_text="With none, every kind.")
    encrypted_secret = models.TextField(editable=False)
    encrypted_old_secret = models.TextField(editable=False, blank=True)
    old_secret_ends_at = models.DateTimeField("old secret signs until", null=True)
    next_leaf = models.BigIntegerField(help_text="Every event before this one has its message, if it needs one.")
    free_at = models.DateTimeField(help_text="Until then a sender has it, or it rests after a failure.")
    failing_since = models.DateTimeField(null=True)
    last_error = models.CharField(max_length=300, blank=True)
    created_at = models.DateTimeField("added")

    class Meta:
        db_table = "webhooks_webhook"

    def __str__(self) -> str:
        return self.url

    @property
    def alert_key(self) -> str:
        return f"webhook:{self.id}"


class Message(models.Model):
    class State(models.TextChoices):
        PENDING = "pending", "Waiting"
        DELIVERED = "delivered"
        FAILED = "failed", "Given up"

    id = models.UUIDField(primary_key=True, default=new_id, editable=False)
    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="messages", db_index=False)
    kind = models.CharField(max_length=48)
    body = models.TextField(help_text="Byte for byte as it is signed and sent.")
    state = models.CharField(max_length=12, choices=State, default=State.PENDING)
    tries = models.PositiveIntegerField(default=0)
    last_error = models.CharField(max_length=300, blank=True)
    queued_at = models.DateTimeField("queued")
    due_at = models.DateTimeField("next try", null=True)

    class Meta:
        db_table = "webhooks_message"
        indexes = (
            models.Index(fields=["webhook", "due_at"], condition=models.Q(state="pending"), name="message_by_due"),
            models.Index(fields=["webhook", "state", "queued_at"], name="message_by_state"),
        )

    def __str__(self) -> str:
        return f"msg_{self.id.hex}"
