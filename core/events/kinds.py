"""The registry of event kinds. Each app declares its own in `event_kinds.py`. The verifier uses this module too."""

from collections.abc import Callable
from contextlib import suppress
from inspect import signature
from typing import Annotated, Any, Generic, ParamSpec, Protocol, Self, TypeVar, cast

from msgspec import NODEFAULT, Raw, Struct, defstruct, json

# The back office shows a field by its type. A UUID or a datetime that the verifier compares as text is an Id or a Time.
Id = Annotated[str, "id"]
Time = Annotated[str, "time"]
Money = Annotated[int, "money"]  # in minor units of the body's currency
Actor = Annotated[str, "actor"]
Digest = Annotated[str, "digest"]
Json = dict[str, Any]


class Body(Struct, omit_defaults=True, gc=False, rename=lambda name: name.rstrip("_")):
    """The fields of an event. One that has its default is left out, and one that is not declared is ignored on reading.

    Stored events never change, so a field that is added to a released kind needs a default.
    """


class Reason(Body):
    reason: str


Fields = ParamSpec("Fields")
B = TypeVar("B", bound=Body, covariant=True)


class Payload(Struct, Generic[B], frozen=True):
    """What a writer gives the journal."""

    kind: str
    body: B
    version: int = 1


class StoredEvent(Protocol):
    @property
    def kind(self) -> str: ...
    @property
    def raw_body(self) -> Raw: ...


class EventKind(str, Generic[Fields, B]):
    """A kind is equal to its stored name. Calling it with the fields of its body gives the payload of a new event."""

    def __new__(cls, name: str, *_: object, **__: object) -> Self:
        return super().__new__(cls, name)

    def __init__(self, name: str, body: Callable[Fields, B], label: str = "", *, version: int = 1) -> None:
        """`label` is the title for staff, where the name would not tell them what happened."""
        if KINDS.setdefault(name, self) is not self:
            raise ValueError(f"The event kind {name} is declared twice.")
        self.name, self.body, self.label, self.version = name, body, label, version
        self._decode: Callable[[Raw], B] = json.Decoder(body).decode

    def __call__(self, *args: Fields.args, **kwargs: Fields.kwargs) -> Payload[B]:
        return Payload(self.name, self.body(*args, **kwargs), self.version)

    def read(self, event: StoredEvent) -> B:
        """Returns the event's body. Raises ValueError if a field is missing or of the wrong type."""
        return self._decode(event.raw_body)


AnyKind = EventKind[..., Body]
KINDS: dict[str, AnyKind] = {}


def event_kind(name: str, label: str = "") -> Callable[[Callable[Fields, None]], EventKind[Fields, Body]]:
    """Declares a kind whose body needs no class, since no code reads it. The function's parameters are the fields."""

    def declare(function: Callable[Fields, None]) -> EventKind[Fields, Body]:
        given = signature(function).parameters.values()
        fields = [
            (each.name, each.annotation, NODEFAULT if each.default is each.empty else each.default) for each in given
        ]
        return EventKind(name, cast(Callable[Fields, Body], defstruct(name, fields, bases=(Body,))), label)

    return declare


def body_of(event: StoredEvent) -> Body | None:
    """Returns the body of an event of any kind, or None if the kind is unknown or the body is malformed."""
    with suppress(KeyError, ValueError):
        return KINDS[event.kind].read(event)
    return None
