from django.urls import path

from audit.api import evidence, log

urlpatterns = [
    path("log/checkpoint", log.CheckpointView.as_view()),
    path("log/consistency", log.ConsistencyView.as_view()),
    path("operator/evidence", evidence.ArchiveView.as_view()),
    path("operator/rounds/<uuid:id>/evidence", evidence.BundleView.as_view()),
    path("play/rounds/<uuid:id>/receipt", evidence.ReceiptView.as_view()),
]
