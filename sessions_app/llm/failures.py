"""Every way in which a call to the model server fails, as one exception."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx2

EXPLANATIONS = {
    "model_timeout": "The model server did not answer in time.",
    "model_unreachable": "The model server could not be reached.",
    "model_rate_limited": "The model server asked to slow down.",
    "model_refused": "The model server refused the request. Check its key and the model's name.",
    "model_error": "The model server failed.",
    "model_empty_reply": "The model answered nothing.",
    "model_cut_off": "The model's reply was cut off.",
    "model_filtered": "The model server's content filter stopped the reply.",
    "model_bad_reply": "The model's reply was not in the form asked for.",
}


class ModelFailure(Exception):
    """`told` is the server's own error. It may quote the prompt, so it is never logged."""

    def __init__(
        self, code: str, *, status: int = 502, told: Any = None, retry_after: int = 0
    ) -> None:
        super().__init__(EXPLANATIONS[code])
        self.code, self.status, self.retry_after = code, status, retry_after
        # Servers differ: the error is an object, a string or the body itself, perhaps in a list.
        told = told[0] if told and isinstance(told, list) else told
        told = told.get("error", told) if isinstance(told, dict) else {}
        self.told: dict[str, Any] = told if isinstance(told, dict) else {"message": told}

    def objects_to(self, word: str) -> bool:
        """Whether the server refused the request's form, and named this in its reason."""
        return self.status in (400, 422) and word in str(self.told).lower()


def failure_of(response: httpx2.Response) -> ModelFailure:
    """For an unsuccessful response that has been read."""
    status, wait = response.status_code, response.headers.get("Retry-After", "")
    if status < 400 or status in (401, 403, 407):
        # It is the operator's key that is wrong, not the caller's, and the text may quote it.
        return ModelFailure("model_refused")
    try:
        told = response.json()
    except ValueError:
        told = None
    code = "model_rate_limited" if status == 429 else "model_refused"
    seconds = int(wait) if re.fullmatch(r"[0-9]{1,6}", wait) else 0
    return ModelFailure(
        code if status < 500 else "model_error", status=status, told=told, retry_after=seconds
    )


@contextmanager
def failures() -> Iterator[None]:
    """Turn whatever goes wrong in a call, or in reading its reply, into a ModelFailure."""
    try:
        yield
    except httpx2.TimeoutException:
        raise ModelFailure("model_timeout", status=504) from None
    except (httpx2.HTTPError, httpx2.InvalidURL):
        raise ModelFailure("model_unreachable") from None
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
        # Replies are not validated, so one of another shape fails where it is read.
        raise ModelFailure("model_bad_reply") from None
