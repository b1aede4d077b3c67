from django.db import models

from core.formats import new_id
from games.models import Table
from operators.models import Operator
from wallets.models import Player


class Suspension(models.Model):
    """A suspension of a table, of a player or, with neither, of all the operator's play."""

    id = models.UUIDField(primary_key=True, default=new_id, editable=False)
    operator = models.ForeignKey(Operator, models.PROTECT, related_name="suspensions")
    table = models.ForeignKey(Table, models.PROTECT, null=True, related_name="suspensions")
    player = models.ForeignKey(Player, models.PROTECT, null=True, related_name="suspensions")
    reason = models.CharField(max_length=500)
    suspended_by = models.CharField(max_length=64, db_column="stopped_by")
    suspended_at = models.DateTimeField("suspended", db_column="stopped_at")
    resumed_by = models.CharField(max_length=64, blank=True)
    resumed_at = models.DateTimeField("resumed", null=True)

    class Meta:
        db_table = "stops_stop"
        constraints = (
            models.CheckConstraint(condition=models.Q(table=None) | models.Q(player=None), name="stop_of_one_thing"),
        )

    def __str__(self) -> str:
        if self.table:
            return f"Play at {self.table}"
        return f"Play for {self.player}" if self.player else f"All play at {self.operator}"
