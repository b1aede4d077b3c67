"""A case's words, and its history."""

import secrets
import unicodedata
from datetime import datetime
from typing import NamedTuple

from audit.disputes.models import Dispute, Note
from events.formats import Json
from events.journal import record
from events.models import Event
from operators.refusals import Invalid

MOST_TEXT_LENGTH = 10_000


class Happening(NamedTuple):
    event: Event
    note: Note | None
    is_altered: bool  # the note is no longer what the event recorded


def write_note(dispute: Dispute, kind: Note.Kind, text: str, *, field: str, actor: str, now: datetime) -> Note:
    """The caller records it, with `sealed`."""
    text = "\n".join(text.splitlines()).strip()
    if not 0 < len(text) <= MOST_TEXT_LENGTH:
        raise Invalid({field: f"Must not be empty, or longer than {MOST_TEXT_LENGTH:,} characters."})
    for character in text:
        if unicodedata.category(character) in ("Cc", "Cs") and character not in "\n\t":
            raise Invalid({field: f"Must not hold U+{ord(character):04X}: control characters and lone surrogates."})
    return dispute.notes.create(kind=kind, text=text, salt=secrets.token_hex(16), author=actor, written_at=now)


def sealed(note: Note) -> Json:
    return {"text": {"id": str(note.id), "digest": note.digest}}


def record_change(dispute: Dispute, change: str, body: Json, *, actor: str, now: datetime) -> None:
    body = {"case": dispute.number, "player": str(dispute.player_id)} | body
    record(dispute.operator.stream, f"dispute.{change}", body, actor=actor, now=now, subject=dispute.id)


def history_of(dispute: Dispute) -> list[Happening]:
    notes = {str(note.id): note for note in dispute.notes.all()}

    def happening(event: Event) -> Happening:
        if not (text := event.body.get("text")):
            return Happening(event, None, False)
        note = notes.get(text["id"])
        was_erased = note and not note.text and dispute.player.erased_at
        return Happening(event, note, not was_erased and (not note or note.digest != text["digest"]))

    return [happening(event) for event in Event.objects.filter(subject=dispute.id).order_by("number")]
