"""Answers a repeated POST with the first one's reply, and does its work only once."""

import hashlib
import json
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import timedelta
from typing import Any, cast
from uuid import UUID

from django.db import OperationalError
from django.utils import timezone
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.encoders import JSONEncoder

from buzzsite.callers.authentication import bearer_secret
from memories.actions.writes.locking import embedding_first
from memories.errors import Refusal
from memories.limits import check_name
from memories.models import Memory, Notebook, Receipt, Token
from memories.sealing.cipher import DataKey

HEADER = "Idempotency-Key"
CREATED, UNFINISHED = 201, 202
# How long after the first request a twin waits for it to finish. It may have died.
PATIENCE = timedelta(seconds=20)


class Unfinished(Response):
    """A reply that holds once the work so far commits. `finish` does the rest, with no lock."""

    def __init__(self, data: Any, *, finish: Callable[[], Response]) -> None:
        super().__init__(data, status=CREATED)
        self.finish = finish


def once(request: Request, notebook: Notebook | None, work: Callable[[], Response]) -> Response:
    if (name := request.headers.get(HEADER)) is None:
        done = work()
        return done.finish() if isinstance(done, Unfinished) else done
    check_name(name, field=HEADER)
    key = DataKey(hashlib.sha512(bearer_secret(request.headers["Authorization"]).encode()).digest())
    asked = json.dumps([request.get_full_path(), request.data], sort_keys=True)
    request_digest = key.digest(asked, purpose="request")

    def begin() -> tuple[Receipt, Response | None]:
        # The receipt commits with the work, and a twin request waits on its unique key.
        receipt, new = Receipt.objects.get_or_create(
            token=cast(Token, request.auth),
            key_digest=key.digest(name, purpose=str(notebook and notebook.pk)),
            defaults={"notebook": notebook, "request_digest": request_digest},
        )
        if not new:
            return receipt, None
        response = work()
        _record(receipt, key, response)
        return receipt, response

    receipt, response = embedding_first(begin, notebook)
    if response is None:
        return _replay(receipt, key, request_digest)
    if isinstance(response, Unfinished):
        response = response.finish()
        # The work is done, and a retry is told what was true before it.
        with suppress(OperationalError):
            embedding_first(lambda: _record(receipt, key, response), notebook)
    return response


def _replay(receipt: Receipt, key: DataKey, request_digest: str) -> Response:
    if receipt.request_digest != request_digest:
        message = "This key was used for another request."
        raise Refusal(message, field=HEADER, code="key_reused", status=409)
    while receipt.status == UNFINISHED and timezone.now() < receipt.created_at + PATIENCE:
        time.sleep(0.05)
        receipt = Receipt.objects.filter(pk=receipt.pk).first() or receipt
    if not receipt.answer:
        message = "This request was carried out, and a memory in its reply is now forgotten."
        raise Refusal(message, field=HEADER, code="forgotten", status=410)
    body = json.loads(key.open(receipt.answer, place=str(receipt.pk)))
    status = CREATED if receipt.status == UNFINISHED else receipt.status
    etag = {"ETag": f'"{body["version"]}"'} if isinstance(body, dict) and "version" in body else {}
    return Response(body, status=status, headers={"Idempotent-Replayed": "true", **etag})


def _record(receipt: Receipt, key: DataKey, response: Response) -> None:
    body = json.loads(json.dumps(response.data, cls=JSONEncoder))
    shown = list(_memories_in(body))
    kept = Memory.objects.only("pk").in_bulk([memory["id"] for memory in shown])
    receipt.memories.add(*kept.values())
    for memory in shown:
        if UUID(memory["id"]) not in kept:  # It was forgotten while this request ran.
            memory.update(text="", key=None, topics=[], metadata={}, replaced=None)
    for part in body.get("commands", ()) if isinstance(body, dict) else ():
        if part["action"] != "forget" and not all(memory["text"] for memory in part["memories"]):
            part["reply"] = ""  # It quotes them.
    receipt.status = UNFINISHED if isinstance(response, Unfinished) else response.status_code
    receipt.answer = key.seal(json.dumps(body).encode(), place=str(receipt.pk))
    Receipt.objects.filter(pk=receipt.pk).update(status=receipt.status, answer=receipt.answer)


def _memories_in(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict) and {"id", "text", "last_used_at"} <= value.keys():
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _memories_in(item)
