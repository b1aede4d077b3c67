from django.urls import path

from games.hub88 import views

urlpatterns = [
    path("hub88/game/list", views.GameListView.as_view()),
    path("hub88/game/url", views.GameUrlView.as_view()),
    path("hub88/game/round", views.GameRoundView.as_view()),
]
