from django.urls import path

from audit.reports.api import exports, views
from audit.reports.kinds.catalogue import REPORTS

urlpatterns = [
    *(path(f"operator/reports/{name}", views.view_of(report).as_view()) for name, report in REPORTS.items()),
    path("operator/reports/exports", exports.ExportsView.as_view()),
    path("operator/reports/exports/<uuid:id>", exports.ExportView.as_view()),
    path("operator/reports/exports/<uuid:id>/file", exports.ExportFileView.as_view()),
]
