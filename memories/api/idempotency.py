"""Answers a repeated POST with the first one's reply, and does its work only once."""

import hashlib
import json
from collections.abc import Callable, Iterator
from typing import Any, cast
from uuid import UUID

from django.db import transaction
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.encoders import JSONEncoder

from memories.actions.collisions import rerun_on_collision
from memories.api.authentication import bearer_secret
from memories.errors import Refusal
from memories.limits import check_name
from memories.models import Memory, Notebook, Receipt, Token
from memories.sealing.cipher import DataKey

HEADER = "Idempotency-Key"


@rerun_on_collision
def once(request: Request, notebook: Notebook | None, work: Callable[[], Response]) -> Response:
    if (name := request.headers.get(HEADER)) is None:
        return work()
    check_name(name, field=HEADER)
    key = DataKey(hashlib.sha512(bearer_secret(request.headers["Authorization"]).encode()).digest())
    asked = json.dumps([request.get_full_path(), request.data], sort_keys=True)
    request_digest = key.digest(asked, purpose="request")
    # The receipt commits with the work, and a twin request waits on its unique key.
    with transaction.atomic():
        receipt, new = Receipt.objects.get_or_create(
            token=cast(Token, request.auth),
            key_digest=key.digest(name, purpose=str(notebook and notebook.pk)),
            defaults={"notebook": notebook, "request_digest": request_digest},
        )
        if not new:
            return _replay(receipt, key, request_digest)
        response = work()
        _record(receipt, key, response)
        return response


def _replay(receipt: Receipt, key: DataKey, request_digest: str) -> Response:
    if receipt.request_digest != request_digest:
        message = "This key was used for another request."
        raise Refusal(message, field=HEADER, code="key_reused", status=409)
    if not receipt.answer:
        message = "This request was carried out, and a memory in its reply is now forgotten."
        raise Refusal(message, field=HEADER, code="forgotten", status=410)
    body = json.loads(key.open(receipt.answer, place=str(receipt.pk)))
    return Response(body, status=receipt.status, headers={"Idempotent-Replayed": "true"})


def _record(receipt: Receipt, key: DataKey, response: Response) -> None:
    body = json.loads(json.dumps(response.data, cls=JSONEncoder))
    shown = list(_memories_in(body))
    kept = Memory.objects.only("pk").in_bulk([memory["id"] for memory in shown])
    receipt.memories.add(*kept.values())
    for memory in shown:
        if UUID(memory["id"]) not in kept:  # This very request forgot it.
            memory.update(text="", key=None, topics=[], metadata={})
    receipt.status = response.status_code
    receipt.answer = key.seal(json.dumps(body).encode(), place=str(receipt.pk))
    receipt.save()


def _memories_in(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict) and {"id", "text", "last_used_at"} <= value.keys():
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _memories_in(item)
