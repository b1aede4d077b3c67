from django.db import models

from core.events.follower import Follower


class Checkpoint(models.Model):
    """The log's size and root, signed. The database refuses to change or delete one."""

    number = models.BigIntegerField(primary_key=True, help_text="From 1, so no two can follow the same one.")
    size = models.BigIntegerField(db_index=True)
    note = models.TextField()
    signed_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"checkpoint {self.number}"


class LogKey(models.Model):
    """A public key that has signed checkpoints. Listed for readers of old ones; the server trusts only its settings."""

    key = models.CharField(primary_key=True, max_length=200)
    first_used_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.key


class Tile(models.Model):
    """Up to 256 neighbouring hashes from every eighth level of the tree. The levels between are computed."""

    pk = models.CompositePrimaryKey("level", "number")
    level = models.PositiveSmallIntegerField()
    number = models.BigIntegerField()
    hashes = models.BinaryField()

    def __str__(self) -> str:
        return f"tile {self.level}/{self.number}"


class IntegrityCheck(Follower):
    """How far one of the checks of integrity monitoring has come, and what it last found."""

    class Scope(models.TextChoices):
        NEW = "new", "New events and rounds"
        FULL = "patrol", "Full check of all history"  # the stored value is also part of its alerts' keys
        CODE = "code", "Software"

    scope = models.CharField(primary_key=True, max_length=8, choices=Scope)
    checked_at = models.DateTimeField(null=True)
    requested_at = models.DateTimeField(null=True, help_text="Set while a full check that staff started is running.")
    fault = models.TextField(blank=True)
    operator_id = None  # it follows every operator's events

    class Meta:
        db_table = "audit_watch"

    def __str__(self) -> str:
        return self.get_scope_display()
