"""GET /healthz, for load balancers and for people."""

import logging

from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from memories.embedding import vectors
from memories.embedding.embedder import current_embedder
from memories.models import Heartbeat
from sessions_app.learning import queue

logger = logging.getLogger(__name__)


@require_safe
@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    """200 while saving and recall work, which they do without the worker or the embedder."""
    try:
        return JsonResponse(
            {
                "status": "ok",
                "worker": Heartbeat.is_alive("worker"),
                "semantic": current_embedder() is not None,
                "backlog": vectors.backlog() + queue.backlog(),
            }
        )
    except Error as error:
        logger.error("The health check could not read the database: %s", error)
        return JsonResponse({"status": "database unavailable"}, status=503)
