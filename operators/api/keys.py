"""The routes by which an operator manages its keys and origins."""

from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.inputs import Input, Text, Whole, Word
from core.api.paging import PageQuery, page_of
from core.api.schema import Output
from core.errors import Refusal
from operators import keys
from operators.api.views import OperatorView, page_by_id
from operators.models import OperatorKey
from operators.origins import set_origins

_ADDRESSES = "IP addresses or networks, such as 203.0.113.0/24. With none, the key works from anywhere."


class KeyRequest(Input):
    label = Text(max_length=100)  # type: ignore[assignment]
    scopes = s.ListField(child=Word(OperatorKey.Scope.values), min_length=1)
    addresses = s.ListField(child=Text(), required=False, help_text=f"{_ADDRESSES} By default, those of your key.")


class Rotation(Input):
    overlap_hours = Whole(
        min_value=0, max_value=keys.MAX_OVERLAP_HOURS, default=24, help_text="How long the old one still works."
    )


class KeyAddresses(Input):
    addresses = s.ListField(child=Text(), help_text=_ADDRESSES)


class Origins(Input):
    origins = s.ListField(child=Text(), help_text="Such as https://casino.example.")


class Key(Output):
    id = s.UUIDField()
    label = s.CharField()  # type: ignore[assignment]
    hint = s.CharField(help_text="The key's first characters.")
    scopes = s.ListField(child=s.ChoiceField(OperatorKey.Scope.values))
    addresses = s.ListField(child=s.CharField())
    created_at = s.DateTimeField()
    used_at = s.DateTimeField(allow_null=True, help_text="When the key was last used, to the minute.")
    ends_at = s.DateTimeField(allow_null=True)


class NewKey(Key):
    secret = s.CharField(help_text="The key itself. It cannot be read again.")


class SetupView(OperatorView):
    scope = OperatorKey.Scope.SETUP


class _OneKeyView(SetupView):
    def find(self, id: UUID) -> OperatorKey:
        if not (key := self.operator.keys.filter(pk=id).first()):
            raise Refusal("key_not_found", "You have no such key.", status=404, field="id")
        keys.require_no_stronger(self.key, scopes=key.scopes, addresses=key.addresses)
        return key


class KeysView(SetupView):
    @extend_schema(operation_id="listKeys", parameters=[PageQuery], responses=page_of(Key))
    def get(self, request: Request) -> Response:
        """List the keys that work now, oldest first."""
        active = self.operator.keys.exclude(ends_at__lte=self.now)
        return page_by_id(request, PageQuery.read(request.query_params), active, keys.key_json)

    @extend_schema(operation_id="createKey", request=KeyRequest, responses=NewKey)
    def post(self, request: Request) -> Response:
        """Make a key. It can have no scope or address that your own lacks."""
        body = {"addresses": self.key.addresses} | KeyRequest.read(request.data)
        keys.require_no_stronger(self.key, scopes=body["scopes"], addresses=body["addresses"])
        new = keys.create_key(operator=self.operator, actor=self.key.actor, now=self.now, **body)
        return Response(keys.key_json(new.key) | {"secret": new.secret})


class KeyView(_OneKeyView):
    @extend_schema(operation_id="revokeKey", responses={204: None})
    def delete(self, request: Request, id: UUID) -> Response:
        """Revoke a key at once. The request is safe to repeat."""
        keys.revoke_key(key=self.find(id), actor=self.key.actor, now=self.now)
        return Response(status=204)


class KeyRotationView(_OneKeyView):
    @extend_schema(operation_id="rotateKey", request=Rotation, responses=NewKey)
    def post(self, request: Request, id: UUID) -> Response:
        """Make a key with the same scopes and addresses, and set the old one to expire."""
        new = keys.rotate_key(key=self.find(id), actor=self.key.actor, now=self.now, **Rotation.read(request.data))
        return Response(keys.key_json(new.key) | {"secret": new.secret})


class KeyAddressesView(_OneKeyView):
    @extend_schema(operation_id="bindKey", request=KeyAddresses, responses=Key)
    def put(self, request: Request, id: UUID) -> Response:
        """Replace the addresses from which a key may be used."""
        key, addresses = self.find(id), KeyAddresses.read(request.data)["addresses"]
        keys.require_no_stronger(self.key, scopes=(), addresses=addresses)
        keys.bind_key(key=key, addresses=addresses, actor=self.key.actor, now=self.now)
        return Response(keys.key_json(key))


class OriginsView(SetupView):
    @extend_schema(operation_id="getOrigins", responses=Origins)
    def get(self, request: Request) -> Response:
        """List the sites that may frame the page, or call the player's routes from a browser."""
        return Response({"origins": self.operator.origins})

    @extend_schema(operation_id="setOrigins", request=Origins, responses=Origins)
    def put(self, request: Request) -> Response:
        """Replace the list of sites. It applies from the next request."""
        set_origins(operator=self.operator, actor=self.key.actor, now=self.now, **Origins.read(request.data))
        return self.get(request)
