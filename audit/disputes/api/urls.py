from django.urls import path

from audit.disputes.api import views

urlpatterns = [
    path("operator/disputes", views.DisputesView.as_view()),
    path("operator/disputes/<uuid:id>", views.DisputeView.as_view()),
    path("operator/disputes/<uuid:id>/notes", views.NotesView.as_view()),
    path("operator/disputes/<uuid:id>/reopenings", views.ReopeningsView.as_view()),
    path("operator/disputes/<uuid:id>/pdf", views.ReportView.as_view()),
]
