from django.urls import path

from games.launching import views

urlpatterns = [
    path("v1/operator/rounds/<uuid:id>/replay-link", views.ReplayLinkView.as_view()),
    path("replay/<str:token>", views.replay, name="replay_link"),
]
