from django.urls import path

from games.page import views

urlpatterns = [
    path("launch/<str:code>", views.launch, name="launch"),
    path("<uuid:session_id>", views.table, name="table"),
]
