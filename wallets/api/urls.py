from django.urls import include, path

from wallets.api import views

# A player's id is the operator's own text, slashes too, so the bare route comes last.
# A slash that was sent encoded is never taken for part of a route: see config/player_paths.py.
urlpatterns = [
    path("", include("wallets.protection.api.urls")),
    path("operator/players/<path:player_id>/deposits", views.DepositsView.as_view()),
    path("operator/players/<path:player_id>/withdrawals", views.WithdrawalsView.as_view()),
    path("operator/players/<path:player_id>/balances", views.BalancesView.as_view()),
    path("operator/players/<path:player_id>", views.PlayerView.as_view()),
    path("operator/transactions", views.TransactionsView.as_view()),
]
