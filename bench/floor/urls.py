from django.urls import path
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from bench.floor.models import Row
from config.urls import urlpatterns as cutcard


@api_view(["POST"])
def insert_one(request: Request) -> Response:
    return Response({"id": Row.objects.create(amount=request.data["amount"]).pk})


urlpatterns = [path("v1/floor", insert_one), *cutcard]
