"""Calls the operator's model server, with the operator's key and none of the caller's headers."""

import asyncio
import json
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import cache
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any

import httpx
from django.conf import settings

from buzzsite.completions.failures import model_failure, upstream_failure
from memories.errors import Invalid

DONE = b"[DONE]"


@asynccontextmanager
async def call(method: str, path: str, body: Any = None) -> AsyncIterator[httpx.Response]:
    """A successful response, not yet read. Leaving early closes it, which stops the model."""
    async with _client().stream(method, path, json=body) as response:
        if not response.is_success:
            await response.aread()
            raise upstream_failure(response)
        yield response


async def read_object(response: httpx.Response) -> dict[str, Any]:
    body = await response.aread()
    with expecting_openais_form():
        return {**json.loads(body)}


async def events(response: httpx.Response) -> AsyncGenerator[bytes, None]:
    """The data of each server-sent event. httpx's own lines also break at U+2028, inside JSON."""
    rest, data = b"", []
    async for received in response.aiter_bytes():
        *lines, rest = (rest + received).split(b"\n")
        for line in lines:
            if line.startswith(b"data:"):
                data.append(line[5:].strip())
            elif not line.strip() and data:
                yield b"".join(data)
                data = []
    if last := b"".join([*data, rest[5:].strip() if rest.startswith(b"data:") else b""]):
        yield last


async def finish(rest: AsyncIterator[bytes]) -> None:
    """Read to the end, which follows DONE at once, so that the connection can be used again."""
    with suppress(TimeoutError, httpx.HTTPError):
        async with asyncio.timeout(0.1):
            await anext(rest, None)


@contextmanager
def expecting_openais_form() -> Iterator[None]:
    """A reply of another shape fails where it is read."""
    try:
        yield
    except (AttributeError, Invalid, KeyError, TypeError, ValueError):
        raise model_failure("model_bad_reply") from None


@cache
def _client() -> httpx.AsyncClient:
    key = settings.MODEL_API_KEY
    return httpx.AsyncClient(
        base_url=settings.MODEL_BASE_URL,
        headers={"Authorization": f"Bearer {key}"} if key else None,
        # All callers share this client, so it keeps no cookie.
        cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
        timeout=settings.MODEL_TIMEOUT,
        limits=httpx.Limits(max_connections=None, max_keepalive_connections=20),
    )
