from django.urls import path

from audit.reports.api import views
from audit.reports.kinds.catalogue import REPORTS

urlpatterns = [path(f"operator/reports/{name}", views.view_of(report).as_view()) for name, report in REPORTS.items()]
