from django.db import models

from core.statements import BusyModel


class IdempotencyRecord(BusyModel):
    """The first response to an idempotency key."""

    id = models.UUIDField(primary_key=True, help_text="A hash of the caller, the route and the key.")
    operator_id = models.UUIDField()
    request_digest = models.CharField(max_length=64)
    status = models.SmallIntegerField()
    body = models.TextField()
    created_at = models.DateTimeField()

    class Meta:
        db_table = "operators_storedanswer"

    def __str__(self) -> str:
        return str(self.id)
