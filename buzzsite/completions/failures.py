"""Gives every failure OpenAI's shape, which is what its clients read."""

from dataclasses import dataclass
from typing import Any

from buzzsite.refusals import as_refusal, headers_of
from memories.errors import Refusal
from sessions_app.llm.failures import ModelFailure

TYPES = {401: "authentication_error", 429: "rate_limit_error"}


@dataclass(frozen=True)
class Failure:
    status: int
    error: dict[str, Any]
    headers: dict[str, str]


def as_failure(error: Exception) -> Failure:
    if isinstance(error, ModelFailure):
        status, told = error.status, error.told
        said = told.get("message") or told.get("detail")
        message, code = said if isinstance(said, str) else str(error), error.code
        headers = {"Retry-After": str(error.retry_after)} if error.retry_after else {}
    else:
        # A missing model is how the operator set it up: nothing to log, and no use in retrying.
        lasting = isinstance(error, Refusal) and error.code == "no_model"
        refusal = error if isinstance(error, Refusal) and lasting else as_refusal(error)
        status, message, code = refusal.status, refusal.message, refusal.code
        told = {"param": refusal.field}
        headers = {"X-Should-Retry": "false"} if lasting else headers_of(refusal)
    kind = TYPES.get(status, "invalid_request_error" if status < 500 else "api_error")
    ours = {"type": kind, "param": None, "code": code}
    fields = {name: told.get(name) or value for name, value in ours.items()}
    return Failure(status, {"message": message, **fields}, headers)
