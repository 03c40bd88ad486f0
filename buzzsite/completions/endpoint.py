"""Serves /v1/chat/completions, /v1/responses and /v1/models."""

import asyncio
import json
from contextlib import aclosing
from typing import Any

from django.http import HttpRequest

from buzzsite.callers.caller import authenticate
from buzzsite.completions.answers import Answer
from buzzsite.completions.chat import ChatRequest
from buzzsite.completions.failures import as_failure
from buzzsite.completions.preparing import DEFAULT_MODEL, Prepared, prepare
from buzzsite.completions.request import Request
from buzzsite.completions.responses import ResponsesRequest
from buzzsite.serving.event_loop import head_of, in_thread, read_body, send_json, start_reply
from memories.errors import NotFound, Refusal
from memories.models import Via
from sessions_app.llm.client import call, has_model

FORMS: dict[str, type[Request]] = {form.route: form for form in (ChatRequest, ResponsesRequest)}
STREAM_HEADERS = {"Content-Type": "text/event-stream", "X-Accel-Buffering": "no"}
OWN_MODEL = {"id": DEFAULT_MODEL, "object": "model", "created": 0, "owned_by": "buzzsite"}


class Reply:
    """One response: a JSON body, or a stream of events."""

    def __init__(self, send: Any) -> None:
        self.send = send
        self.headers: dict[str, str] = {}
        self.streaming = False

    async def whole(self, body: Any, status: int = 200) -> None:
        await send_json(self.send, status, body, self.headers)

    async def part(self, body: bytes, *, last: bool = False) -> None:
        # Not before the first, so that a stream that fails at once still gets an error's status.
        if not self.streaming:
            self.streaming = True
            await start_reply(self.send, 200, self.headers | STREAM_HEADERS)
        await self.send({"type": "http.response.body", "body": body, "more_body": not last})

    async def fail(self, error: Exception) -> None:
        failure = as_failure(error)
        self.headers |= failure.headers
        await self.whole({"error": failure.error}, failure.status)


async def application(scope: Any, receive: Any, send: Any) -> None:
    body = await read_body(receive)
    async with asyncio.TaskGroup() as tasks:
        answering = tasks.create_task(_answer(head_of(scope), body, Reply(send)))
        # With the body read, all that is left to receive is that the client has gone.
        gone = tasks.create_task(receive())
        answering.add_done_callback(lambda _: gone.cancel())
        gone.add_done_callback(lambda _: answering.cancel())


async def _answer(head: HttpRequest, body: bytes, reply: Reply) -> None:
    route = head.path.removeprefix("/v1/").rstrip("/")
    try:
        if route in FORMS:
            _allow("POST", head, reply)
            await _complete(await in_thread(prepare, FORMS[route], head, body), reply)
        elif route.partition("/")[0] == "models":
            _allow("GET", head, reply)
            await in_thread(authenticate, head, Via.API)
            await reply.whole(await _models(route.partition("/")[2]))
        else:
            message = "No such route. There are /v1/chat/completions, /v1/responses and /v1/models."
            raise Refusal(message, code="not_found", status=404)
    except Exception as error:
        await reply.fail(error)


def _allow(method: str, head: HttpRequest, reply: Reply) -> None:
    if head.method != method:
        reply.headers["Allow"] = method
        raise Refusal(f"This route takes {method}.", code="method_not_allowed", status=405)


async def _models(name: str) -> dict[str, Any]:
    models = [OWN_MODEL]
    if has_model():
        async with call("GET", "models") as response:
            listed = json.loads(await response.aread())["data"] or ()
            models = [*(model for model in listed if model["id"] != DEFAULT_MODEL), OWN_MODEL]
    if not name:
        return {"object": "list", "data": models}
    for model in models:
        if model["id"] == name:
            return model
    raise NotFound("model", field="model")


async def _complete(prepared: Prepared, reply: Reply) -> None:
    request = prepared.request
    reply.headers |= prepared.headers
    async with aclosing(Answer(prepared).pieces()) as pieces:
        if not request.streamed:
            [whole] = [piece async for piece in pieces]
            return await reply.whole(whole)
        try:
            async for piece in pieces:
                await reply.part(request.event(piece))
        except Exception as error:
            if not reply.streaming:
                raise
            return await reply.part(request.event({"error": as_failure(error).error}), last=True)
    return await reply.part(request.end, last=True)
