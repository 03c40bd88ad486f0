"""Calls the operator's OpenAI-compatible server, with the operator's key and no caller's headers.

Nobody else can choose its address.
"""

import json
from collections.abc import AsyncIterator, Generator, Hashable, Iterator
from contextlib import asynccontextmanager, closing
from functools import cache
from http.cookiejar import CookieJar, DefaultCookiePolicy
from itertools import chain
from typing import Any, TypeVar, cast

import httpx2
from django.conf import settings

from memories.models import Agent
from sessions_app.llm.completion import Completion
from sessions_app.llm.failures import ModelFailure, failure_of, failures

Http = TypeVar("Http", httpx2.Client, httpx2.AsyncClient)

DONE = b"[DONE]"
# A dozen proposals take about 1,000 tokens. The rest is for a model that thinks first.
REPLY_TOKENS = 4096
# A model that repeats itself without end is stopped here, well within a message's limit.
MOST_CHARS = 100_000
# What we ask for and can do without, each with the word that a server's refusal of it holds.
SPARE = {
    "store": "store",
    "temperature": "temperature",
    "max_tokens": "tokens",
    "max_completion_tokens": "tokens",
}


def has_model() -> bool:
    return bool(settings.MODEL_BASE_URL)


def learns_by_model() -> bool:
    """Whether it also works in the background, learning and summarising."""
    return has_model() and settings.LEARN_WITH_MODEL


def model_name(agent: Agent) -> str:
    # A server that holds one model takes any name, but needs some name.
    return agent.model or settings.MODEL or "default"


def ask(agent: Agent, system: str, user: str, **options: Any) -> str:
    """One whole answer, without the model's thinking."""
    messages = [{"role": "system", "content": system}, {"role": "user", "content": user}]
    # Left to themselves, servers sample at random, and small models talk until the timeout.
    request = {"messages": messages, "temperature": 0, "max_tokens": REPLY_TOKENS, **options}
    completion = Completion()
    with failures(), closing(_post(agent, request)) as response:
        completion.add(reply := json.loads(response.read()))
        completion.finish = reply["choices"][0].get("finish_reason") or "stop"
    completion.check()
    return completion.text


def stream(agent: Agent, **request: Any) -> Generator[Completion, None, None]:
    """Yield the growing completion at every sign of life. Closing this closes the call."""
    completion, events = Completion(), Events()
    with failures(), closing(_post(agent, request | {"stream": True})) as response:
        for received in chain(response.iter_bytes(), [Events.END]):
            for data in events.feed(received):
                if data == DONE:
                    completion.finish = completion.finish or "stop"
                elif data:
                    completion.add(json.loads(data))
                size = len(completion.raw) + sum(len(call.arguments) for call in completion.calls)
                if size > MOST_CHARS:
                    completion.finish = "length"
                yield completion
                if completion.finish:
                    return
    raise ModelFailure("model_cut_off" if completion.raw else "model_bad_reply")


@asynccontextmanager
async def call(method: str, path: str, body: Any = None) -> AsyncIterator[httpx2.Response]:
    """A successful response, not yet read. Leaving early closes it, which stops the model."""
    with failures():
        async with _http(httpx2.AsyncClient).stream(method, path, json=body) as response:
            if not response.is_success:
                await response.aread()
                raise failure_of(response)
            yield response


class Events:
    """Reads the data of server-sent events, and gives b"" for a keep-alive.

    httpx2's reader swallows keep-alives, and each is a chance to notice that the person has left.
    """

    # Feed it last, since some servers do not end their last event.
    END = b"\n\n"

    def __init__(self) -> None:
        self._rest, self._data = bytearray(), b""

    def feed(self, received: bytes) -> Iterator[bytes]:
        self._rest += received
        if b"\n" in received:
            *lines, self._rest = self._rest.split(b"\n")
            for line in lines:
                if line.startswith(b"data:"):
                    self._data += line[5:].strip()
                elif not line.strip():
                    yield self._data
                    self._data = b""


def _post(agent: Agent, request: dict[str, Any]) -> httpx2.Response:
    # Without `store`, a provider's project that logs by default would keep the prompt.
    http, request = _http(httpx2.Client), {"model": model_name(agent), "store": False, **request}
    while True:
        sent = http.build_request("POST", "chat/completions", json=request)
        if (response := http.send(sent, stream=True)).is_success:
            return response
        response.read()
        failure = failure_of(response)
        refused = [n for n, word in SPARE.items() if n in request and failure.objects_to(word)]
        if not refused:
            raise failure
        if "max_tokens" in refused:  # OpenAI's reasoning models know it by another name.
            request["max_completion_tokens"] = request["max_tokens"]
        request = {name: value for name, value in request.items() if name not in refused}


def _http(kind: type[Http]) -> Http:
    server = settings.MODEL_BASE_URL, settings.MODEL_API_KEY, settings.MODEL_TIMEOUT
    return _client(cast(Hashable, kind), *server)


@cache
def _client(kind: Any, base_url: str, key: str, timeout: float) -> Any:
    return kind(
        base_url=base_url,
        headers={"Authorization": f"Bearer {key}"} if key else None,
        # All callers share this client, so it keeps no cookie.
        cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
        timeout=timeout,
        limits=httpx2.Limits(max_connections=None, max_keepalive_connections=20),
    )
