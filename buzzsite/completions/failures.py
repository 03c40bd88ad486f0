"""Gives every failure OpenAI's shape, which is what its clients read."""

from collections.abc import Mapping
from typing import Any

import httpx

from buzzsite.refusals import as_refusal, headers_of
from memories.errors import Refusal
from sessions_app.llm.client import EXPLANATIONS

TYPES = {401: "authentication_error", 429: "rate_limit_error"}


class Failure(Exception):
    def __init__(
        self,
        status: int,
        message: str,
        *,
        code: Any,
        param: Any = None,
        kind: Any = None,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(code)
        self.status, self.headers = status, dict(headers or {})
        kind = kind or TYPES.get(status, "invalid_request_error" if status < 500 else "api_error")
        self.body = {"error": {"message": message, "type": kind, "param": param, "code": code}}


def model_failure(code: str) -> Failure:
    return Failure(504 if code == "model_timeout" else 502, EXPLANATIONS[code], code=code)


def as_failure(error: Exception) -> Failure:
    if isinstance(error, Failure):
        return error
    if isinstance(error, httpx.TimeoutException):
        return model_failure("model_timeout")
    if isinstance(error, httpx.HTTPError | httpx.InvalidURL):
        return model_failure("model_unreachable")
    # A missing model is how the operator set it up: nothing to log, and no use in retrying.
    lasting = isinstance(error, Refusal) and error.code == "no_model"
    refusal = error if isinstance(error, Refusal) and lasting else as_refusal(error)
    headers = {"X-Should-Retry": "false"} if lasting else headers_of(refusal)
    return Failure(
        refusal.status, refusal.message, code=refusal.code, param=refusal.field, headers=headers
    )


def upstream_failure(response: httpx.Response) -> Failure:
    status = response.status_code
    if status < 400 or status in (401, 403, 407):
        # It is the operator's key that is wrong, not the caller's, and the text may quote it.
        return model_failure("model_refused")
    try:
        body = response.json()
    except ValueError:
        body = None
    return told_failure(body, status, wait=response.headers.get("Retry-After"))


def told_failure(body: Any, status: int, *, wait: str | None = None) -> Failure:
    """Servers differ: the error is an object, a string, or the body itself."""
    told = body.get("error", body) if isinstance(body, dict) else None
    told = told if isinstance(told, dict) else {"message": told}
    message = told.get("message") or told.get("detail")
    code = "model_rate_limited" if status == 429 else "model_error"
    return Failure(
        status,
        message if isinstance(message, str) else EXPLANATIONS[code],
        code=told.get("code") or code,
        param=told.get("param"),
        kind=told.get("type"),
        headers={"Retry-After": wait} if wait else None,
    )
