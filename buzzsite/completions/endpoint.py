"""Serves /v1/chat/completions and /v1/models."""

import asyncio
import json
from contextlib import aclosing
from typing import Any

import httpx
from django.http import HttpRequest

from buzzsite.callers.caller import authenticate
from buzzsite.completions import upstream
from buzzsite.completions.answers import Answer, completion_of
from buzzsite.completions.failures import as_failure, model_failure, told_failure
from buzzsite.completions.preparing import DEFAULT_MODEL, Prepared, prepare
from buzzsite.serving.event_loop import head_of, in_thread, read_body, send_json, start_reply
from memories.errors import NotFound, Refusal
from memories.models import Via
from sessions_app.llm.client import has_model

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
            await self.event(json.dumps(failure.body).encode(), last=True)
        else:
            self.headers |= failure.headers
            await self.whole(failure.body, failure.status)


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
            await _complete_and_trace(await in_thread(prepare, head, body), reply)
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
        async with upstream.call("GET", "models") as response:
            listed = await upstream.read_object(response)
        with upstream.expecting_openais_form():
            models = [model for model in listed["data"] or () if model["id"] != DEFAULT_MODEL]
            models.append(OWN_MODEL)
    if not name:
        return {"object": "list", "data": models}
    for model in models:
        if model["id"] == name:
            return model
    raise NotFound("model", field="model")


async def _complete_and_trace(prepared: Prepared, reply: Reply) -> None:
    """A prompt that got no answer was sent all the same, so it has its trace."""
    answer = Answer()
    try:
        await _complete(prepared, answer, reply)
    finally:
        if not answer.recorded:
            await in_thread(Answer().record, prepared.turn)


async def _complete(prepared: Prepared, answer: Answer, reply: Reply) -> None:
    reply.headers |= prepared.headers
    streamed = bool(prepared.body.get("stream"))
    if not has_model():
        own = completion_of(prepared.outcome, model=prepared.body["model"], chunk=streamed)
        await _record_whole(own, answer, prepared)
        if streamed:
            await reply.event(json.dumps(own).encode())
            return await reply.event(upstream.DONE, last=True)
        return await reply.whole(own)
    async with upstream.call("POST", "chat/completions", prepared.body) as response:
        if streamed:
            await _relay(response, answer, prepared, reply)
        else:
            completion = await upstream.read_object(response)
    if streamed:
        return await reply.event(upstream.DONE, last=True)
    await _record_whole(completion, answer, prepared)
    return await reply.whole(completion)


async def _record_whole(completion: dict[str, Any], answer: Answer, prepared: Prepared) -> None:
    _read_into(answer, completion)
    if not completion.get("choices"):
        raise model_failure("model_bad_reply")
    await in_thread(answer.record, prepared.turn)


async def _relay(
    response: httpx.Response, answer: Answer, prepared: Prepared, reply: Reply
) -> None:
    """The answer is stored before the client learns that it is over, and may ask again."""
    done = False
    async with aclosing(upstream.events(response)) as events:
        async for data in events:
            if done := data == upstream.DONE:
                await upstream.finish(events)
                break
            with upstream.expecting_openais_form():
                chunk = {**json.loads(data)}
            _read_into(answer, chunk)
            if answer.finished and not answer.recorded:
                await in_thread(answer.record, prepared.turn)
            await reply.event(data)
    if not answer.recorded:
        if not done:
            raise model_failure("model_cut_off" if reply.streaming else "model_bad_reply")
        await in_thread(answer.record, prepared.turn)


def _read_into(answer: Answer, told: dict[str, Any]) -> None:
    if told.get("error"):
        raise told_failure(told, 502)
    with upstream.expecting_openais_form():
        answer.add(told)
