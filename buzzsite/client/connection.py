"""Calls the REST API, and tries again where that can do no harm."""

import json
import random
import time
import uuid
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import httpx
from pydantic_core import to_jsonable_python

from buzzsite.client.errors import (
    BY_STATUS,
    BuzzsiteError,
    Invalid,
    NotFound,
    ServerError,
    Unreachable,
)

PASSING = (429, 502, 503, 504)
# With these, the server did nothing.
NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)
FIRST_WAIT = 0.25
# The rate limit's window.
LONGEST_WAIT = 60
PAGE_SIZE = 500


@dataclass(frozen=True)
class Connection:
    http: httpx.Client
    # Sent with every call: `user_id` and `agent`.
    scope: Mapping[str, str | None]
    retries: int

    def call(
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
        try:
            request = self.http.build_request(
                method,
                path,
                params=given(**self.scope, **(query or {})),
                headers=headers,
                content=None if body is None else encode(body),
            )
        except UnicodeEncodeError:
            raise Invalid("Text must not hold a lone surrogate.", code="invalid") from None
        except httpx.InvalidURL as error:
            raise Invalid(f"This cannot be sent: {error}.", code="invalid") from None
        response = self._send(request)
        return None if response is None or response.status_code == 204 else _json(response)

    def pages(self, path: str, **query: Any) -> Iterator[dict[str, Any]]:
        query["limit"] = PAGE_SIZE
        while True:
            page = self.call("GET", path, query=query)
            yield from page["results"]
            if not page["next"]:
                return
            # Only its cursor: behind a proxy, the rest may name a host that is not ours to trust.
            query["after"] = httpx.URL(page["next"]).params["after"]

    def _send(self, request: httpx.Request) -> httpx.Response | None:
        attempt, maybe_done = 0, False
        while True:
            failure: BuzzsiteError
            try:
                response = self.http.send(request)
            except httpx.RequestError as error:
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
            time.sleep(wait)
            attempt += 1


def given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def encode(value: Any) -> bytes:
    """A lone surrogate is written as JSON's escape, so that the server can name its field."""
    try:
        text = json.dumps(value, ensure_ascii=False, default=to_jsonable_python)
    except (TypeError, ValueError) as error:
        raise Invalid(f"This cannot be sent as JSON: {error}", code="invalid") from None
    return text.encode(errors="backslashreplace")


def _json(response: httpx.Response) -> Any:
    try:
        return response.json()
    except ValueError:
        raise _strange(response) from None


def _failure(response: httpx.Response) -> BuzzsiteError:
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


def _strange(response: httpx.Response) -> BuzzsiteError:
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
