from django.db import models

from core.formats import new_id
from games.models import Table
from operators.models import Operator
from wallets.models import Player


class Stop(models.Model):
    """A suspension of a table, of a player or, with neither, of all the operator's play."""

    id = models.UUIDField(primary_key=True, default=new_id, editable=False)
    operator = models.ForeignKey(Operator, models.PROTECT, related_name="stops")
    table = models.ForeignKey(Table, models.PROTECT, null=True, related_name="stops")
    player = models.ForeignKey(Player, models.PROTECT, null=True, related_name="stops")
    reason = models.CharField(max_length=500)
    stopped_by = models.CharField(max_length=64)
    stopped_at = models.DateTimeField("stopped")
    resumed_by = models.CharField(max_length=64, blank=True)
    resumed_at = models.DateTimeField("resumed", null=True)

    class Meta:
        db_table = "stops_stop"
        constraints = (
            models.CheckConstraint(condition=models.Q(table=None) | models.Q(player=None), name="stop_of_one_thing"),
        )

    def __str__(self) -> str:
        return (
            f"Play at {self.table}"
            if self.table
            else f"Play for {self.player}"
            if self.player
            else f"All play at {self.operator}"
        )
