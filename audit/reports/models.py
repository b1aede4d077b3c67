from django.db import models

from games.models import RuleVersion, Table
from operators.models import Operator, busy_reference
from wallets.models import Player


class Position(models.Model):
    """How far an operator's summaries have read. It moves in the transaction that changes them, under its lock."""

    operator = models.OneToOneField(Operator, models.PROTECT, primary_key=True, related_name="+")
    next_leaf = models.BigIntegerField(default=0)
    time_zone = models.CharField(max_length=64, help_text="That of the summaries' days.")

    def __str__(self) -> str:
        return f"before leaf {self.next_leaf}"


class PlayDay(models.Model):
    """A day at one table, under one rule version, in one currency. A round counts on the day when it ends."""

    operator = busy_reference(Operator)
    day = models.DateField()
    table = busy_reference(Table)
    rule_version = busy_reference(RuleVersion)
    currency = models.CharField(max_length=3)

    rounds = models.BigIntegerField(default=0)
    bets = models.BigIntegerField(default=0)
    initial_bets = models.BigIntegerField(default=0)
    # These two include insurance, as a bet's own do.
    staked = models.BigIntegerField(default=0)
    returned = models.BigIntegerField(default=0)
    insurance_staked = models.BigIntegerField(default=0)
    insurance_returned = models.BigIntegerField(default=0)
    # Only the width of the RTP band depends on these two, and they can pass 64 bits.
    round_squares = models.FloatField(default=0, help_text="Of all the initial bets in each round.")
    seat_squares = models.FloatField(default=0, help_text="Of the initial bets on each seat in each round.")

    void_rounds = models.BigIntegerField(default=0)
    void_stakes = models.BigIntegerField(default=0)
    adjustments = models.BigIntegerField(default=0, help_text="Voids and refunds of settled bets, made on this day.")
    adjusted = models.BigIntegerField(default=0, help_text="What they cost the house.")
    held_change = models.BigIntegerField(default=0, help_text="Summed over all days so far: the stakes in open rounds.")

    # Bets are indexed by when their round opened, so these two say where to look for this day's.
    first_opened_at = models.DateTimeField(null=True)
    last_opened_at = models.DateTimeField(null=True)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["operator", "day", "rule_version", "currency"], name="one_play_day"),
        )

    def __str__(self) -> str:
        return f"play on {self.day}"


class MoneyDay(models.Model):
    """A day's transfers of one kind in one currency."""

    # Not a transfer: a balance that enters or leaves the reports because its account's `test` mark was changed.
    RECLASSIFIED = "reclassified"

    operator = busy_reference(Operator)
    day = models.DateField()
    currency = models.CharField(max_length=3)
    kind = models.CharField(max_length=16)
    to_players = models.BigIntegerField(default=0)
    to_house = models.BigIntegerField(default=0)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["operator", "day", "currency", "kind"], name="one_money_day"),)

    def __str__(self) -> str:
        return f"{self.kind} on {self.day}"


class LeftOutPlayer(models.Model):
    """A test account as of the summaries' position. The player's own mark may be ahead of that."""

    operator = busy_reference(Operator)
    player = models.OneToOneField(Player, models.PROTECT, primary_key=True, db_constraint=False, related_name="+")

    def __str__(self) -> str:
        return f"test account {self.player_id}"
