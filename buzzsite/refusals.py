"""Turns any failure into the refusal that REST, /v1 and MCP each show in their own shape."""

import logging
from typing import Any

from django.db import OperationalError
from django.http import Http404
from rest_framework.exceptions import APIException, ValidationError

from memories.actions.writes.collisions import is_collision
from memories.errors import Conflict, Invalid, NotFound, RateLimited, Refusal, Unavailable

logger = logging.getLogger(__name__)


def as_refusal(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        refusal = error
    elif isinstance(error, ValidationError):
        field, message = _first(error.detail)
        refusal = Invalid(message, field=field or None)
    elif isinstance(error, APIException):
        code = "unauthorized" if error.status_code == 401 else error.default_code
        refusal = Refusal(str(error.detail), code=code, status=error.status_code)
    elif isinstance(error, Http404):
        refusal = NotFound("route")
    elif is_collision(error):
        message = "Another request changed the same records. Nothing was changed. Try again."
        refusal = Conflict(message, code="collision")
    elif isinstance(error, OperationalError):
        refusal = Unavailable.because_of(error)
    else:
        refusal = Refusal("The server failed. Its log says where.", code="server_error", status=500)
    if refusal.status >= 500:
        logger.error("A request failed: %s", refusal.message, exc_info=error)
    return refusal


def headers_of(refusal: Refusal) -> dict[str, str]:
    if isinstance(refusal, RateLimited):
        return {"Retry-After": str(refusal.retry_after)}
    return {"WWW-Authenticate": "Bearer"} if refusal.status == 401 else {}


def _first(detail: Any, path: str = "") -> tuple[str, str]:
    """The first fault in DRF's nested report, with a path such as messages[2].role."""
    if isinstance(detail, str):
        return path, str(detail)
    items = detail.items() if isinstance(detail, dict) else enumerate(detail)
    name, inner = next((name, inner) for name, inner in items if inner)
    if name == "non_field_errors" or (isinstance(detail, list) and isinstance(inner, str)):
        return _first(inner, path)
    return _first(
        inner, f"{path}[{name}]" if isinstance(name, int) else f"{path}.{name}".lstrip(".")
    )
