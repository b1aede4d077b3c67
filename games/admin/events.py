"""The audit log's pages. They are in this app because an event may name a table or a round."""

from collections.abc import Iterator
from typing import Any

from django.contrib import admin, messages
from django.db.models import Q, QuerySet
from django.http import HttpRequest

from core.events.models import Event
from games.admin import event_words
from operators.admin.access import EVERYONE, operator_of
from operators.admin.base import ScopedAdmin, column
from operators.admin.buttons import panel
from operators.admin.display import changes_grid, code, facts, stacked, when
from operators.admin.lists import DaysFilter
from operators.admin.menu import Entry
from wallets.admin.players import named_player

MAX_EVENTS_SEARCHED = 5000
MAX_WORDS = 10


class AboutFilter(admin.SimpleListFilter):
    """Hides the events of play until they are asked for, since they far outnumber those of administration."""

    title, parameter_name = "type", "about"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("all", "Play and money too")]

    def choices(self, changelist: Any) -> Iterator[Any]:
        first, *rest = super().choices(changelist)
        yield from [first | {"display": "Administration"}, *rest]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Event]) -> QuerySet[Event]:
        if self.value() or request.GET.get("q"):
            return queryset
        return queryset.filter(stream=operator_of(request).stream.name)


@admin.register(Event)
class EventAdmin(ScopedAdmin[Event]):
    roles = EVERYONE
    menu = Entry("Compliance", "history", order=10)
    list_display = ("happened", "what", "who", "concerning", "why")
    list_filter = (AboutFilter, ("time", DaysFilter))
    lookups = ("subject",)
    fields = ("happened", "who", "concerning", "place", "event_hash")
    search_fields = ("subject__exact",)
    search_help_text = "Player id, round id, or a type such as “limits”"

    happened = column("Time", when, "time")
    what = column("What", event_words.what)
    why = column("Why", event_words.why)
    place = column("Place in its chain", code)
    event_hash = column("Hash", code, "hash")

    def get_ordering(self, request: HttpRequest) -> list[Any]:
        """Orders by whichever index holds the requested rows."""
        term = request.GET.get("q", "").strip()
        one_stream = (
            not event_words.ID.fullmatch(term.lower()) or named_player(request, term)
            if term
            else not request.GET.get("about")
        )
        return ["-number"] if one_stream else ["-time"]

    def search(self, request: HttpRequest, rows: QuerySet[Event], term: str) -> QuerySet[Event]:
        if player := named_player(request, term):
            return rows.filter(stream=player.stream.name)
        if not (term := term.lower()) or event_words.ID.fullmatch(term):
            return super().search(request, rows, term)
        rows = rows.filter(stream=operator_of(request).stream.name)
        if not request.GET.get("time_from"):
            newest = rows.order_by("-number").values_list("number", flat=True).first() or 0
            rows = rows.filter(number__gt=newest - MAX_EVENTS_SEARCHED)
            if newest > MAX_EVENTS_SEARCHED:
                messages.info(request, f"The newest {MAX_EVENTS_SEARCHED:,} were searched. Choose days for older ones.")
        return rows.filter(*(Q(kind__contains=word) for word in term.split()[:MAX_WORDS]))

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        """Looks up the names for a whole page together."""
        listed = super().get_changelist_instance(request)
        words = event_words.EventWords(listed.result_list)
        for event in listed.result_list:
            event.words = words
        return listed

    def title_of(self, event: Event) -> str:
        return event_words.what(event)

    def who(self, event: Event) -> str:
        return _words_for(event).actor_name(event.actor)

    def concerning(self, event: Event) -> str | None:
        return _words_for(event).concerning(event)


def _words_for(event: Event) -> event_words.EventWords:
    return getattr(event, "words", None) or event_words.EventWords([event])


@panel(Event, "What it records")
def content(request: HttpRequest, event: Event) -> str:
    words = _words_for(event)
    details = words.details(event)
    return stacked(facts(details) if details else "", changes_grid(words.changes(event)))
