"""The audit trail, to read. It is here because an event may name a table or a round."""

from collections.abc import Iterator
from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest

from core.events.models import Event
from games.admin import event_words
from operators.admin.access import EVERYONE, operator_of
from operators.admin.base import ScopedAdmin
from operators.admin.buttons import panel
from operators.admin.display import code, facts, grid, joined, when
from operators.admin.lists import DaysFilter
from operators.admin.menu import Entry
from wallets.admin.players import named_player

KINDS_SEARCHED = 5000
MAX_WORDS = 10


class AboutFilter(admin.SimpleListFilter):
    """Play writes thousands of events for each one of administration, so it is left out until it is asked for."""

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
    fields = ("happened", "who", "concerning", "place", "its_hash")
    search_fields = ("subject__exact",)
    search_help_text = "Player id, round id, or a type such as “limits”"

    def get_ordering(self, request: HttpRequest) -> list[Any]:
        """By whichever index holds the rows that were asked for."""
        term = request.GET.get("q", "").strip()
        one_stream = (
            not event_words.ID.fullmatch(term.lower()) or named_player(request, term)
            if term
            else not request.GET.get("about")
        )
        return ["-number"] if one_stream else ["-time"]

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        term = search_term.replace("\0", "").strip().lower()
        if player := named_player(request, search_term):
            return queryset.filter(stream=player.stream.name), False
        if term and not event_words.ID.fullmatch(term):
            queryset = queryset.filter(stream=operator_of(request).stream.name)
            if not request.GET.get("time_from"):
                newest = queryset.order_by("-number").values_list("number", flat=True).first() or 0
                queryset = queryset.filter(number__gt=newest - KINDS_SEARCHED)
                if newest > KINDS_SEARCHED:
                    messages.info(request, f"The newest {KINDS_SEARCHED:,} were searched. Choose days for older ones.")
            for word in term.split()[:MAX_WORDS]:
                queryset = queryset.filter(kind__contains=word)
            return queryset, False
        return super().get_search_results(request, queryset, term)

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        """The names on a page are looked up together."""
        listed = super().get_changelist_instance(request)
        words = event_words.EventWords(listed.result_list)
        for event in listed.result_list:
            event.words = words
        return listed

    def title_of(self, event: Event) -> str:
        return self.what(event)

    @admin.display(description="Time")
    def happened(self, event: Event) -> str:
        return when(event.time)

    def what(self, event: Event) -> str:
        return event_words.what(event)

    def who(self, event: Event) -> str:
        return _words_for(event).actor_name(event.actor)

    def why(self, event: Event) -> str | None:
        return event_words.why(event)

    def concerning(self, event: Event) -> str | None:
        return _words_for(event).concerning(event)

    @admin.display(description="Place in its chain")
    def place(self, event: Event) -> str:
        return code(event)

    @admin.display(description="Hash")
    def its_hash(self, event: Event) -> str:
        return code(event.hash)


def _words_for(event: Event) -> event_words.EventWords:
    return getattr(event, "words", None) or event_words.EventWords([event])


@panel(Event, "What it records")
def content(request: HttpRequest, event: Event) -> str:
    words = _words_for(event)
    details = words.details(event)
    return joined([facts(details) if details else "", grid(("", "Old", "New"), words.changes(event))], "")
