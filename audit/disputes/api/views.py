"""An operator's help desk can open and follow a dispute. Only staff decide one."""

from collections.abc import Callable
from uuid import UUID

from django.db import transaction
from django.db.models import Prefetch
from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from audit.disputes import handling
from audit.disputes.api import inputs, outputs
from audit.disputes.api.outputs import dispute_json
from audit.disputes.models import Dispute
from audit.disputes.report.export import export_report, report_response
from core.api.idempotency import Remember
from core.api.paging import page, page_of, read_cursor
from core.api.schema import IDEMPOTENCY_KEY
from core.errors import Invalid, Refusal
from core.formats import Json
from games.models import Round
from operators.api.views import OperatorView
from operators.models import OperatorKey
from wallets.players import find_player, players_with_id


class DisputeBaseView(OperatorView):
    """A complaint holds a player's own words, so reading one takes the same scope as changing it."""

    scope = OperatorKey.Scope.PLAYERS

    def dispute(self, id: UUID) -> Dispute:
        if dispute := self.operator.disputes.filter(pk=id).first():
            return dispute
        raise Refusal("dispute_not_found", "You have no such dispute.", status=404, field="id")

    def with_owner(self, details: Json) -> Json:
        if login := details.get("owner"):
            owner = handling.handlers_at(self.operator).filter(username__iexact=login.strip()).first()
            if not owner:
                raise Invalid({"owner": f"No active manager, compliance or support staff has the login {login!r}."})
            return details | {"owner": owner}
        return details

    def change_once(self, change: Callable[[], Dispute]) -> HttpResponse:
        @transaction.atomic
        def work(remember: Remember) -> None:
            remember(dispute_json(change()))

        return self.respond_once(work, operator_id=self.operator.id)


class DisputesView(DisputeBaseView):
    @extend_schema(operation_id="listDisputes", parameters=[inputs.DisputeQuery], responses=page_of(outputs.Dispute))
    def get(self, request: Request) -> Response:
        """List the disputes, newest first."""
        query = inputs.DisputeQuery.read(request.query_params)
        before, limit = read_cursor(query.pop("cursor", None), int), query.pop("limit")
        if "player_id" in query:
            query["player__in"] = players_with_id(self.operator, query.pop("player_id"))
        disputes = self.operator.disputes.filter(**query, **({} if before is None else {"number__lt": before}))
        rounds = Prefetch("rounds", Round.objects.only("opened_at"))  # a page can hold 100,000
        disputes = disputes.select_related("player", "owner").prefetch_related("notes", rounds, "adjustments")
        found = list(disputes.order_by("-number")[: limit + 1])
        position = str(found[:limit][-1].number) if found else None
        results = [dispute_json(each) for each in found[:limit]]
        return Response(page(request, results, position=position, more=len(found) > limit))

    @extend_schema(
        operation_id="openDispute", parameters=[IDEMPOTENCY_KEY], request=inputs.NewDispute, responses=outputs.Dispute
    )
    def post(self, request: Request) -> HttpResponse:
        """Put a player's complaint before the compliance staff."""

        def create() -> Dispute:
            details = self.with_owner(inputs.NewDispute.read(request.data))
            player = find_player(operator=self.operator, external_id=details.pop("player_id"))
            return handling.open_dispute(player=player, actor=self.key.actor, now=self.now, **details)

        return self.change_once(create)


class DisputeView(DisputeBaseView):
    @extend_schema(operation_id="getDispute", responses=outputs.Dispute)
    def get(self, request: Request, id: UUID) -> Response:
        """A dispute, with its ruling once it has one."""
        return Response(dispute_json(self.dispute(id)))

    @extend_schema(operation_id="changeDispute", request=inputs.DisputeChange, responses=outputs.Dispute)
    def patch(self, request: Request, id: UUID) -> Response:
        """Change what is sent of an open dispute. What is left out stays as it is."""
        dispute, changes = self.dispute(id), self.with_owner(inputs.DisputeChange.read(request.data))
        handling.amend(dispute=dispute, changes=changes, actor=self.key.actor, now=self.now)
        return Response(dispute_json(dispute))


class NotesView(DisputeBaseView):
    @extend_schema(
        operation_id="addDisputeNote", parameters=[IDEMPOTENCY_KEY], request=inputs.NewNote, responses=outputs.Dispute
    )
    def post(self, request: Request, id: UUID) -> HttpResponse:
        """Add a note for staff."""

        def add_note() -> Dispute:
            dispute, note = self.dispute(id), inputs.NewNote.read(request.data)
            handling.add_note(dispute=dispute, actor=self.key.actor, now=self.now, **note)
            return dispute

        return self.change_once(add_note)


class ReopeningsView(DisputeBaseView):
    @extend_schema(
        operation_id="reopenDispute", parameters=[IDEMPOTENCY_KEY], request=inputs.Reopening, responses=outputs.Dispute
    )
    def post(self, request: Request, id: UUID) -> HttpResponse:
        """Set the ruling aside. Money that it gave the player stays with them."""

        def reopen() -> Dispute:
            dispute, details = self.dispute(id), inputs.Reopening.read(request.data)
            handling.reopen(dispute=dispute, actor=self.key.actor, now=self.now, **details)
            return dispute

        return self.change_once(reopen)


class ReportView(DisputeBaseView):
    @extend_schema(
        operation_id="getDisputePdf",
        parameters=[inputs.ReportQuery],
        responses={(200, "application/pdf"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, id: UUID) -> HttpResponse:
        """The dispute for the player or an adjudicator, with each round's evidence bundle attached inside."""
        dispute = self.dispute(id)
        language = inputs.ReportQuery.read(request.query_params).get("language", dispute.language)
        return report_response(export_report(dispute=dispute, language=language, actor=self.key.actor, now=self.now))
