"""Serves /v1/chat/completions and /v1/models."""

import asyncio
import json
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from typing import Any

import httpx2
from django.http import HttpRequest

from buzzsite.callers.caller import authenticate
from buzzsite.completions.answers import Answer, completion_of
from buzzsite.completions.failures import as_failure
from buzzsite.completions.preparing import DEFAULT_MODEL, Prepared, prepare
from buzzsite.serving.event_loop import head_of, in_thread, read_body, send_json, start_reply
from memories.errors import NotFound, Refusal
from memories.models import Via
from sessions_app.llm.client import DONE, Events, call, has_model
from sessions_app.llm.failures import ModelFailure, failures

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

    async def event(self, data: bytes, *, last: bool = False) -> None:
        # Not before the first, so that a stream that fails at once still gets an error's status.
        if not self.streaming:
            self.streaming = True
            await start_reply(self.send, 200, self.headers | STREAM_HEADERS)
        body = b"data: %s\n\n" % data
        await self.send({"type": "http.response.body", "body": body, "more_body": not last})

    async def fail(self, error: Exception) -> None:
        failure = as_failure(error)
        if self.streaming:
            await self.event(json.dumps({"error": failure.error}).encode(), last=True)
        else:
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
        if route == "chat/completions":
            _allow("POST", head, reply)
            await _complete(await in_thread(prepare, head, body), reply)
        elif route.partition("/")[0] == "models":
            _allow("GET", head, reply)
            await in_thread(authenticate, head, Via.API)
            await reply.whole(await _models(route.partition("/")[2]))
        else:
            message = "No such route. There are /v1/chat/completions and /v1/models."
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
    """The answer is stored before the client learns that it is over, and may ask again."""
    reply.headers |= prepared.headers
    answer, streamed = Answer(prepared.turn), bool(prepared.body.get("stream"))
    try:
        async with aclosing(_told(prepared, streamed=streamed)) as pieces:
            async for piece in pieces:
                if piece is not None:
                    with failures():
                        answer.completion.add(piece)
                if not answer.recorded and (
                    answer.completion.finish or piece is None or not streamed
                ):
                    await in_thread(answer.record)
                if piece is not None and streamed:
                    await reply.event(json.dumps(piece).encode())
        if not answer.recorded:
            raise ModelFailure("model_cut_off" if reply.streaming else "model_bad_reply")
        await (reply.event(DONE, last=True) if streamed else reply.whole(piece))
    finally:
        if not answer.recorded:
            await in_thread(answer.record, is_whole=False)


async def _told(prepared: Prepared, *, streamed: bool) -> AsyncGenerator[Any, None]:
    """The whole completion, or its chunks and then None for the mark of their end."""
    if not has_model():
        yield completion_of(prepared.outcome, model=prepared.body["model"], chunk=streamed)
        return
    async with call("POST", "chat/completions", prepared.body) as response:
        if not streamed:
            whole = {**json.loads(await response.aread())}
            if whole.get("choices") or whole.get("error"):
                yield whole
            return
        async with aclosing(_events(response)) as events:
            async for data in events:
                yield None if data == DONE else {**json.loads(data)}
                if data == DONE:
                    # The end follows at once, and once read, the connection can be used again.
                    with suppress(TimeoutError, httpx2.HTTPError):
                        await asyncio.wait_for(anext(events, None), 0.1)
                    return


async def _events(response: httpx2.Response) -> AsyncGenerator[bytes, None]:
    events = Events()
    async for received in response.aiter_bytes():
        for data in filter(None, events.feed(received)):
            yield data
    for data in filter(None, events.feed(Events.END)):
        yield data
