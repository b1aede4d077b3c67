from django.urls import path

from operators.api import keys
from operators.webhooks import api as webhooks

urlpatterns = [
    path("operator/keys", keys.KeysView.as_view()),
    path("operator/keys/<uuid:id>", keys.KeyView.as_view()),
    path("operator/keys/<uuid:id>/rotation", keys.KeyRotationView.as_view()),
    path("operator/keys/<uuid:id>/addresses", keys.KeyAddressesView.as_view()),
    path("operator/origins", keys.OriginsView.as_view()),
    path("operator/webhooks", webhooks.WebhooksView.as_view()),
    path("operator/webhooks/<uuid:id>", webhooks.WebhookView.as_view()),
    path("operator/webhooks/<uuid:id>/rotation", webhooks.RotationView.as_view()),
    path("operator/webhooks/<uuid:id>/ping", webhooks.PingView.as_view()),
    path("operator/webhooks/<uuid:id>/retry", webhooks.RetryView.as_view()),
]
