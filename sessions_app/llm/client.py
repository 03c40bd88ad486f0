"""Calls the operator's OpenAI-compatible server. Nobody else can choose its address."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from django.conf import settings

from memories.limits import UNSTORABLE
from memories.models import Agent

if TYPE_CHECKING:
    from openai import OpenAI
    from openai.types.chat import ChatCompletion

# A dozen proposals take about 1,000 tokens. The rest is for a model that thinks first.
REPLY_TOKENS = 4096
# Most servers know only the first name, and OpenAI's reasoning models only the second. A server
# that refuses both has a context too small for the limit, and so stops sooner by itself.
LIMIT_NAMES = ("max_tokens", "max_completion_tokens")
# Some servers leave out the opening tag, having put it in the prompt.
THINKING = re.compile(r"\A.*</think>|<think>.*\Z", re.DOTALL)

EXPLANATIONS = {
    "model_timeout": "The model server did not answer in time.",
    "model_unreachable": "The model server could not be reached.",
    "model_rate_limited": "The model server asked to slow down.",
    "model_refused": "The model server refused the request. Check its key and the model's name.",
    "model_error": "The model server failed.",
    "model_empty_reply": "The model answered nothing.",
    "model_cut_off": "The model's reply was cut off.",
    "model_bad_reply": "The model's reply was not in the form asked for.",
}


class ModelFailure(Exception):
    """It carries a code alone, since a server's own message may quote the prompt."""

    def __init__(self, code: str, *, retry_after: float = 0) -> None:
        super().__init__(EXPLANATIONS[code])
        self.code = code
        self.retry_after = retry_after


def has_model() -> bool:
    return bool(settings.MODEL_BASE_URL)


def model_name(agent: Agent) -> str:
    # A server that holds one model takes any name, but needs some name.
    return agent.model or settings.MODEL or "default"


def client() -> "OpenAI":
    return _client(settings.MODEL_BASE_URL, settings.MODEL_API_KEY, settings.MODEL_TIMEOUT)


def ask(agent: Agent, system: str, user: str, **options: Any) -> str:
    """One whole answer, without the model's thinking."""
    messages = [{"role": "system", "content": system}, {"role": "user", "content": user}]
    with failures():
        choice = _complete({"model": model_name(agent), "messages": messages, **options}).choices[0]
        answer = UNSTORABLE.sub("", THINKING.sub("", choice.message.content or "")).strip()
    if choice.finish_reason == "length":
        raise ModelFailure("model_cut_off")
    if not answer:
        raise ModelFailure("model_empty_reply")
    return answer


def _complete(request: dict[str, Any]) -> "ChatCompletion":
    """A small model can repeat itself until the timeout, so its reply is limited."""
    from openai import BadRequestError

    create: Callable[..., ChatCompletion] = client().chat.completions.create
    for name in () if request.keys() & LIMIT_NAMES else LIMIT_NAMES:
        try:
            return create(**request, **{name: REPLY_TOKENS})
        except BadRequestError as refusal:
            if "tokens" not in refusal.message:
                raise
    return create(**request)


@contextmanager
def failures() -> Iterator[None]:
    """Turn whatever goes wrong in a call into a ModelFailure."""
    import httpx2
    import openai

    try:
        yield
    except (openai.APITimeoutError, httpx2.TimeoutException):
        raise ModelFailure("model_timeout") from None
    except (openai.APIConnectionError, httpx2.TransportError):
        raise ModelFailure("model_unreachable") from None
    except openai.RateLimitError as error:
        wait = error.response.headers.get("Retry-After", "")
        seconds = int(wait) if re.fullmatch(r"[0-9]{1,6}", wait) else 0
        raise ModelFailure("model_rate_limited", retry_after=seconds) from None
    except openai.APIStatusError as error:
        raise ModelFailure("model_refused" if error.status_code < 500 else "model_error") from None
    except openai.OpenAIError:
        raise ModelFailure("model_error") from None
    except (AttributeError, IndexError, TypeError, ValueError):
        # The SDK does not validate replies, so one of another shape fails where it is read.
        raise ModelFailure("model_bad_reply") from None


@lru_cache(maxsize=1)
def _client(base_url: str, api_key: str, timeout: float) -> "OpenAI":
    from openai import (
        OpenAI,  # It takes a second and 40 MB, which a server with no model is spared.
    )

    return OpenAI(base_url=base_url, api_key=api_key or "none", timeout=timeout, max_retries=0)
