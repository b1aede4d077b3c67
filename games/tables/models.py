from datetime import datetime

from django.db import models

from core.formats import new_id
from games.models import LimitVersion, Table
from wallets.models import Player


class LimitOverride(models.Model):
    """Scheduled or player limits: a limit version that overrides the default for a period or for one player."""

    id = models.UUIDField(primary_key=True, default=new_id, editable=False)
    version = models.OneToOneField(LimitVersion, models.PROTECT, related_name="override")
    table = models.ForeignKey(Table, models.PROTECT, related_name="limit_overrides")
    player = models.ForeignKey(Player, models.PROTECT, null=True, related_name="limit_overrides")
    starts_at = models.DateTimeField()
    ends_at = models.DateTimeField(null=True)
    due_at = models.DateTimeField(null=True, db_index=True, help_text="When its start or end is next announced.")
    closed_at = models.DateTimeField(null=True, help_text="When it was cancelled, or its end was announced.")
    cancelled_by = models.CharField(max_length=64, blank=True)

    class Meta:
        db_table = "tables_speciallimit"
        constraints = (
            models.CheckConstraint(
                condition=models.Q(ends_at__isnull=False, ends_at__gt=models.F("starts_at"))
                | models.Q(ends_at=None, player__isnull=False),
                name="special_limit_ends",
            ),
        )

    def __str__(self) -> str:
        return f"{self.type_name} at {self.table}"

    @property
    def type_name(self) -> str:
        return "player limits" if self.player_id else "scheduled limits"

    def holds_at(self, moment: datetime) -> bool:
        return self.starts_at <= moment and (self.ends_at is None or moment < self.ends_at)

    def is_live(self, now: datetime) -> bool:
        """Whether the override is in force or still to come."""
        return not self.closed_at and self.overlaps(now, None)

    def overlaps(self, starts_at: datetime, ends_at: datetime | None) -> bool:
        return (ends_at is None or self.starts_at < ends_at) and (self.ends_at is None or starts_at < self.ends_at)
