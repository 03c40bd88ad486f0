"""Gives every failure one shape: {"error": {"code", "message", "field"}}."""

from typing import Any

from django.http import HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework.response import Response

from buzzsite.refusals import as_refusal, headers_of
from memories.errors import Refusal


def handle(error: Exception, context: dict[str, Any]) -> Response:
    refusal = as_refusal(error)
    return Response(refusal.as_json(), status=refusal.status, headers=headers_of(refusal))


@csrf_exempt
def no_such_route(request: HttpRequest) -> JsonResponse:
    hint = "" if request.path.endswith("/") else " Routes end with a slash."
    return JsonResponse(Refusal(f"No such route.{hint}", code="not_found").as_json(), status=404)
