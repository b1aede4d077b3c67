import hashlib

from django.db import models

from core.formats import Json, new_id
from games.models import Bet, Round, Session
from operators.approvals.models import Approval
from operators.models import Operator, Staff
from wallets.models import Adjustment, Player


class Dispute(models.Model):
    """One player's complaint. Its history is the events whose subject it is, and its texts are its notes."""

    class Status(models.TextChoices):
        """Whether the dispute is decided, and what the decision did with money."""

        OPEN = "open"
        REJECTED = "rejected"  # with no payment
        CLOSED = "closed"  # with any other outcome, and no payment
        REFUNDED = "refunded"
        VOIDED = "voided"

    class Outcome(models.TextChoices):
        """What was decided about the complaint, whatever was paid."""

        UPHELD = "upheld"
        PARTLY_UPHELD = "partly_upheld", "Partly upheld"
        REJECTED = "rejected"
        WITHDRAWN = "withdrawn"
        DUPLICATE = "duplicate"

    id = models.UUIDField(primary_key=True, default=new_id, editable=False)
    operator = models.ForeignKey(Operator, models.PROTECT, related_name="disputes", db_index=False)
    number = models.PositiveIntegerField(help_text="Counts the operator's disputes, from 1.")
    player = models.ForeignKey(Player, models.PROTECT, related_name="disputes")
    rounds = models.ManyToManyField(Round, related_name="disputes")
    reference = models.CharField(max_length=255, blank=True, help_text="The operator's own, such as a ticket number.")
    language = models.CharField(max_length=2, choices=Session.Language)
    status = models.CharField(max_length=8, choices=Status, default=Status.OPEN)
    outcome = models.CharField(max_length=13, choices=Outcome, blank=True)
    duplicate_of = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    owner = models.ForeignKey(Staff, models.PROTECT, null=True, related_name="+")
    received_on = models.DateField("complaint received", help_text="In the operator's time zone.")
    due_on = models.DateField("due", help_text="The last day for an answer, in the operator's time zone.")
    approval = models.ForeignKey(Approval, models.PROTECT, null=True, related_name="+")  # the latest request
    ruling = models.ForeignKey("Note", models.PROTECT, null=True, related_name="+")
    adjustments = models.ManyToManyField(Adjustment, related_name="disputes")  # they outlast a reopening
    opened_at = models.DateTimeField("opened")
    decided_at = models.DateTimeField("decided", null=True)

    class Meta:
        db_table = "disputes_dispute"
        constraints = (
            models.UniqueConstraint(fields=["operator", "number"], name="dispute_of_operator"),
            models.CheckConstraint(
                condition=models.Q(status="open", ruling=None, decided_at=None)
                | ~models.Q(status="open") & models.Q(ruling__isnull=False, decided_at__isnull=False),
                name="decided_with_a_ruling",
            ),
            models.CheckConstraint(
                condition=models.Q(status="open", outcome="") | ~models.Q(status="open") & ~models.Q(outcome=""),
                name="decided_with_an_outcome",
            ),
        )
        indexes = (models.Index(fields=["operator", "due_on"], condition=models.Q(status="open"), name="open_dispute"),)

    def __str__(self) -> str:
        return f"Dispute {self.number}"

    @property
    def is_open(self) -> bool:
        return self.status == self.Status.OPEN

    @property
    def awaits_approval(self) -> bool:
        """A superseded request holds nothing up, even before the worker has ended it."""
        approval = self.approval
        return bool(self.is_open and approval and approval.is_pending and not corrections_of(approval).exists())

    @property
    def complaint(self) -> "Note":
        return self.notes.get(kind=Note.Kind.COMPLAINT)

    @property
    def bets(self) -> models.QuerySet[Bet]:
        """The player's own bets in the dispute's rounds, in the order played."""
        bets = Bet.objects.filter(player_id=self.player_id, round__in=self.rounds.all())
        return bets.order_by("round_opened_at", "round_id", "number")


def corrections_of(approval: Approval) -> models.QuerySet[Adjustment]:
    """Returns the refunds and voids already made of the bets that a dispute's request would refund or void."""
    return Adjustment.objects.filter(bet_id__in=[each["bet"] for each in approval.payload["bets"]])


def outcome_in(record: Json) -> Dispute.Outcome:
    """Reads a decision's event or approval. Release 1.0.0 stored no outcome, and paid only on an upheld complaint."""
    return Dispute.Outcome(record.get("outcome") or ("rejected" if record.get("status") == "rejected" else "upheld"))


class Note(models.Model):
    """A text that may name a person. An event holds only its digest, so it can be erased but not changed unseen."""

    class Kind(models.TextChoices):
        COMPLAINT = "complaint"
        NOTE = "note"
        RULING = "ruling"
        REOPENING = "reopening"

    id = models.UUIDField(primary_key=True, default=new_id, editable=False)
    dispute = models.ForeignKey(Dispute, models.PROTECT, related_name="notes")
    kind = models.CharField(max_length=9, choices=Kind)
    text = models.TextField(blank=True, help_text="Empty once erased.")
    salt = models.CharField(max_length=32, blank=True, help_text="Erased with the text, so nobody can guess that.")
    author = models.CharField(max_length=64)
    written_at = models.DateTimeField()

    class Meta:
        db_table = "disputes_note"
        constraints = (
            models.UniqueConstraint(fields=["dispute"], condition=models.Q(kind="complaint"), name="one_complaint"),
        )

    def __str__(self) -> str:
        return f"{self.kind} {self.id}"

    @property
    def digest(self) -> str:
        return hashlib.sha256(f"{self.salt}{self.text}".encode()).hexdigest()
