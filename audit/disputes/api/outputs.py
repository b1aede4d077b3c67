from rest_framework import serializers as s

from audit.disputes import models
from core.api.schema import Output
from core.formats import Json, timestamp, timestamp_or_none
from wallets.models import Adjustment


class DisputeNote(Output):
    kind = s.ChoiceField([models.Note.Kind.NOTE.value, models.Note.Kind.REOPENING.value])
    text = s.CharField(help_text="Empty once the player's personal data is erased.")
    author = s.CharField()
    written_at = s.DateTimeField()


class DisputeAdjustment(Output):
    id = s.UUIDField(help_text="That of its transaction too, unless the amount is 0.")
    kind = s.ChoiceField([Adjustment.Kind.REFUND.value, Adjustment.Kind.VOID.value])
    round = s.UUIDField()
    bet = s.UUIDField()
    currency = s.CharField()
    amount = s.IntegerField()


class Dispute(Output):
    id = s.UUIDField()
    number = s.IntegerField(help_text="What staff and the PDF call it.")
    player_id = s.CharField()
    reference = s.CharField(allow_null=True)
    status = s.ChoiceField(models.Dispute.Status.values)
    outcome = s.ChoiceField(models.Dispute.Outcome.values, allow_null=True, help_text="Null while it is open.")
    duplicate_of = s.UUIDField(allow_null=True, help_text="The dispute that answers a duplicate.")
    complaint = s.CharField()
    explanation = s.CharField(allow_null=True, help_text="For the player; null while the dispute is open.")
    language = s.CharField()
    owner = s.CharField(allow_null=True)
    received_on = s.DateField()
    due_on = s.DateField()
    rounds = s.ListField(child=s.UUIDField())
    adjustments = DisputeAdjustment(many=True)
    notes = DisputeNote(many=True, help_text="For staff, not for the player.")
    opened_at = s.DateTimeField()
    decided_at = s.DateTimeField(allow_null=True)


def dispute_json(dispute: models.Dispute) -> Json:
    notes = sorted(dispute.notes.all(), key=lambda note: (note.written_at, note.id))
    kinds = models.Note.Kind
    return {
        "id": str(dispute.id),
        "number": dispute.number,
        "player_id": dispute.player.external_id,
        "reference": dispute.reference or None,
        "status": dispute.status,
        "outcome": dispute.outcome or None,
        "duplicate_of": str(dispute.duplicate_of_id) if dispute.duplicate_of_id else None,
        "complaint": next(note.text for note in notes if note.kind == kinds.COMPLAINT),
        "explanation": next((note.text for note in notes if note.id == dispute.ruling_id), None),
        "language": dispute.language,
        "owner": dispute.owner.username if dispute.owner else None,
        "received_on": dispute.received_on.isoformat(),
        "due_on": dispute.due_on.isoformat(),
        "rounds": [str(round.id) for round in sorted(dispute.rounds.all(), key=lambda round: round.opened_at)],
        "adjustments": [_adjustment(each) for each in sorted(dispute.adjustments.all(), key=lambda each: each.id)],
        "notes": [_note(note) for note in notes if note.kind in (kinds.NOTE, kinds.REOPENING)],
        "opened_at": timestamp(dispute.opened_at),
        "decided_at": timestamp_or_none(dispute.decided_at),
    }


def _adjustment(made: Adjustment) -> Json:
    links = {"id": str(made.id), "round": str(made.round_id), "bet": str(made.bet_id)}
    return links | {"kind": made.kind, "currency": made.currency, "amount": made.amount}


def _note(note: models.Note) -> Json:
    return {"kind": note.kind, "text": note.text, "author": note.author, "written_at": timestamp(note.written_at)}
