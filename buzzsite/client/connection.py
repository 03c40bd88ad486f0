"""Calls the REST API, and tries again where that can do no harm."""

import asyncio
import random
import time
import uuid
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import httpx2

from buzzsite.client.encoding import encode, given, in_query
from buzzsite.client.errors import (
    BY_STATUS,
    BuzzsiteError,
    Invalid,
    NotFound,
    ServerError,
    Unreachable,
)
from buzzsite.client.modes import Awaiting, Blocking, operation

PASSING = (429, 502, 503, 504)
# With these, the server did nothing.
NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout)
FIRST_WAIT = 0.25
# The rate limit's window.
LONGEST_WAIT = 60
TRANSFER_WAIT = 900
PAGE_SIZE = 500


@dataclass(frozen=True)
class AnyConnection(ABC):
    http_class: ClassVar[type[httpx2.Client | httpx2.AsyncClient]]

    http: Any
    # Sent with every call: `user_id` and `agent`.
    scope: Mapping[str, str | None]
    retries: int

    @classmethod
    def open(
        cls, url: str, token: str, scope: Mapping[str, str | None], *, timeout: float, retries: int
    ) -> Self:
        base_url = _base_url(url)
        if not ((token := (token or "").strip()) and token.isascii() and token.isprintable()):
            raise Invalid("Give one that `buzzsite token` printed.", field="token")
        headers = {"Authorization": f"Bearer {token}"}
        return cls(
            cls.http_class(base_url=base_url, headers=headers, timeout=timeout), scope, retries
        )

    async def ask(
        self,
        method: str,
        path: str,
        body: Mapping[str, Any] | None = None,
        *,
        query: Mapping[str, Any] | None = None,
        version: int | None = None,
        reads: bool = False,
    ) -> Any:
        """`reads` marks a POST that changes nothing, and so needs no key."""
        headers = {"Content-Type": "application/json"}
        if method == "POST" and not reads:
            headers["Idempotency-Key"] = str(uuid.uuid4())
        if version is not None:
            headers["If-Match"] = f'"{version}"'
        content = None if body is None else encode(body)
        response = await self._send(
            self._request(method, path, query, headers=headers, content=content)
        )
        return None if response is None or response.status_code == 204 else json_of(response)

    async def transfer(
        self, method: str, path: str, query: Mapping[str, Any], **options: Any
    ) -> httpx2.Response:
        """For a file, which may take the server minutes."""
        timeout = httpx2.Timeout(self.http.timeout.connect, read=TRANSFER_WAIT)
        response = await self._send(self._request(method, path, query, timeout=timeout, **options))
        assert response
        return response

    async def ask_all(self, path: str, **query: Any) -> list[dict[str, Any]]:
        rows, query["limit"] = [], PAGE_SIZE
        while True:
            page = await self.ask("GET", path, query=query)
            rows += page["results"]
            if not page["next"]:
                return rows
            # Only its cursor: behind a proxy, the rest may name a host that is not ours to trust.
            query["after"] = httpx2.URL(page["next"]).params["after"]

    # For routes that have no method of their own.
    call, pages = operation(ask), operation(ask_all)

    @abstractmethod
    async def shut(self) -> None: ...
    @abstractmethod
    async def _transmit(self, request: httpx2.Request) -> httpx2.Response: ...
    @abstractmethod
    async def _pause(self, seconds: float) -> None: ...

    def _request(
        self, method: str, path: str, query: Mapping[str, Any] | None, **options: Any
    ) -> httpx2.Request:
        params = {name: in_query(to) for name, to in given(**self.scope, **(query or {})).items()}
        try:
            # `params` would replace the path's own query, and so drop a filter or a user_id.
            both = [
                *httpx2.URL(path).params.multi_items(),
                *httpx2.QueryParams(params).multi_items(),
            ]
            return self.http.build_request(method, path, params=both, **options)
        except UnicodeEncodeError:
            raise Invalid("Text must not hold a lone surrogate.", code="invalid") from None
        except httpx2.InvalidURL as error:
            raise Invalid(f"This cannot be sent: {error}.", code="invalid") from None

    async def _send(self, request: httpx2.Request) -> httpx2.Response | None:
        attempt, maybe_done = 0, False
        while True:
            failure: BuzzsiteError
            try:
                response = await self._transmit(request)
            except httpx2.RequestError as error:
                maybe_done |= not isinstance(error, NEVER_SENT)
                cause = str(error) or type(error).__name__
                failure = Unreachable(f"No answer from {request.url.netloc.decode()}: {cause}")
            else:
                if response.is_success:
                    return response
                failure = _failure(response)
                if maybe_done and request.method == "DELETE" and isinstance(failure, NotFound):
                    return None  # The attempt whose answer was lost deleted it.
                # After a collision with another writer, nothing was changed.
                if response.status_code not in PASSING and failure.code != "collision":
                    raise failure
                maybe_done |= response.status_code in (502, 504)
            wait = failure.retry_after or FIRST_WAIT * 2**attempt * random.uniform(0.75, 1.25)
            # A conditional write that did land would now fail as a conflict with itself.
            unsafe = maybe_done and "If-Match" in request.headers
            if attempt >= self.retries or wait > LONGEST_WAIT or unsafe:
                raise failure
            await self._pause(wait)
            attempt += 1


class Connection(AnyConnection, Blocking):
    http_class = httpx2.Client

    async def shut(self) -> None:
        self.http.close()

    async def _transmit(self, request: httpx2.Request) -> httpx2.Response:
        return self.http.send(request)

    async def _pause(self, seconds: float) -> None:
        time.sleep(seconds)


class AsyncConnection(AnyConnection, Awaiting):
    http_class = httpx2.AsyncClient

    async def shut(self) -> None:
        await self.http.aclose()

    async def _transmit(self, request: httpx2.Request) -> httpx2.Response:
        return await self.http.send(request)

    async def _pause(self, seconds: float) -> None:
        await asyncio.sleep(seconds)


def _base_url(url: str) -> str:
    try:
        parsed = httpx2.URL(url := (url or "").strip())
    except (httpx2.InvalidURL, UnicodeError) as error:
        raise Invalid(f"It is not a URL: {error}", field="url") from None
    if parsed.scheme not in ("http", "https") or not parsed.host:
        raise Invalid("It must start with http:// or https://, and a host.", field="url")
    # A user_id that was dropped from here would file memories in the owner's notebook.
    if "?" in url or "#" in url or parsed.userinfo:
        message = "Give only the server's address. The token and user_id are arguments."
        raise Invalid(message, field="url")
    return url.rstrip("/").removesuffix("/api/v1") + "/api/v1/"


def json_of(response: httpx2.Response) -> Any:
    try:
        return response.json()
    except ValueError:
        raise _strange(response) from None


def _failure(response: httpx2.Response) -> BuzzsiteError:
    try:
        told = response.json()["error"]
        kind = BY_STATUS.get(response.status_code, ServerError)
        failure = kind(
            told["message"], code=told["code"], field=told["field"], status=response.status_code
        )
    except (KeyError, TypeError, ValueError):
        failure = _strange(response)
    if (wait := response.headers.get("Retry-After", "")).isdecimal():
        failure.retry_after = int(wait)
    return failure


def _strange(response: httpx2.Response) -> BuzzsiteError:
    status = response.status_code
    kind: type[BuzzsiteError] = ServerError
    if response.has_redirect_location:
        hint = f"It redirects to {response.headers['Location'].partition('?')[0]}. Check the URL."
    elif status in (413, 414, 429):
        kind, hint = (
            BY_STATUS.get(status, Invalid),
            "A proxy in front of it may have a lower limit.",
        )
    elif status in PASSING:
        hint = "The server behind that proxy may be down or slow."
    else:
        hint = "Check the URL, and the server's BUZZSITE_ALLOWED_HOSTS."
    host = response.url.netloc.decode()
    return kind(f"{host} answered {status}, and not as Buzzsite does. {hint}", status=status)
