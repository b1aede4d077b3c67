from django.urls import path

from wallets.protection.api import views

urlpatterns = [
    path("operator/limits", views.LimitsForAllView.as_view()),
    path("operator/players/<path:player_id>/limits", views.LimitsView.as_view()),
    path("operator/players/<path:player_id>/exclusion", views.ExclusionView.as_view()),
    path("operator/players/<path:player_id>/erasure", views.ErasureView.as_view()),
]
