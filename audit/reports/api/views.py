from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from audit.reports.api.outputs import described, range_json, row_json, type_name
from audit.reports.kinds.base import Report
from audit.reports.selection import Filters, Range
from audit.reports.summaries.follow import require_current
from core.api.paging import PageQuery, page
from operators.api.views import OperatorView


def view_of(report: Report) -> type[OperatorView]:
    filters = {name: field for name, field in Filters().get_fields().items() if name in report.filters}
    query: type[Range] = type(f"{type_name(report)}Query", (Range, PageQuery), filters)

    class ReportView(OperatorView):
        @extend_schema(
            operation_id=f"get{type_name(report)}Report",
            description=f"{report.about} {report.scope_note} It is a minute old at most.",
            parameters=[query],
            responses=described(report),
        )
        def get(self, request: Request) -> Response:
            stated = query.read(request.query_params)
            cursor, limit = stated.pop("cursor", None), stated.pop("limit")
            selection = report.select(operator=self.operator, filters=stated, now=self.now)
            require_current(operator=self.operator, now=self.now)
            rows, position, more = report.page(selection, cursor=cursor, limit=limit)
            results = [row_json(report, row) for row in rows]
            return Response(range_json(selection) | page(request, results, position=position, more=more))

    return ReportView
