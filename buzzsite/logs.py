"""Logging that keeps users' words out.

Our own log calls pass ids. The risk is everyone else's: an exception's message quotes the value
that it choked on, a query string holds a search, and a path may name a file or an end user.
"""

import copy
import logging
import re
import traceback
from collections.abc import Iterator, Mapping
from typing import Any

HIDDEN = "[hidden]"
QUERY_STRING = re.compile(r"(/[^\s?]*\?)\S+")
PRIVATE_PATH = re.compile(r"(/(?:workspace|accounts/setup)/).+")
# Celery formats these into its lines as text.
CELERY_FIELDS = {"exc", "return_value", "args", "kwargs", "traceback"}


class ContentFreeFormatter(logging.Formatter):
    """Shows exceptions by type and stack, and requests by the route that they matched."""

    def format(self, record: logging.LogRecord) -> str:
        safe = copy.copy(record)  # Other handlers share the original.
        safe.msg, safe.args = _message(record), None
        safe.exc_text = None  # Another formatter may have cached the full text.
        return super().format(safe)

    def formatException(self, ei: Any) -> str:
        return "\nwhich led to:\n".join(map(_stack, reversed(list(_causes(ei[1])))))


def _message(record: logging.LogRecord) -> str:
    request = getattr(record, "request", None)
    if hasattr(request, "resolver_match"):
        return _request_line(request, getattr(record, "status_code", ""))

    safe = copy.copy(record)
    safe.msg = _without_message(record.msg)
    if isinstance(record.args, Mapping):
        safe.args = {
            name: HIDDEN if name in CELERY_FIELDS else _without_message(value)
            for name, value in record.args.items()
        }
    elif record.args:
        safe.args = tuple(map(_without_message, record.args))
    message = safe.getMessage()

    if record.exc_info:
        # asyncio and others go on to print the objects involved, the exception among them.
        for error in _causes(record.exc_info[1]):
            for quoted in filter(None, (repr(error), str(error))):
                message = message.replace(quoted, type(error).__name__)
        message = message.partition("\n")[0]
    return PRIVATE_PATH.sub(rf"\1{HIDDEN}", QUERY_STRING.sub(rf"\1{HIDDEN}", message))


def _request_line(request: Any, status: int | str) -> str:
    route = f"/{request.resolver_match.route}" if request.resolver_match else "(no route)"
    return f"{status} {request.method} {route}".strip()


def _without_message(value: object) -> object:
    return type(value).__name__ if isinstance(value, BaseException) else value


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """The error, then whatever led to it."""
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)


def _stack(error: BaseException) -> str:
    frames = "".join(traceback.format_tb(error.__traceback__))
    text = f"Traceback (most recent call last):\n{frames}{_name(error)}"
    if isinstance(error, BaseExceptionGroup):
        return "\nwhich holds:\n".join([text, *map(_stack, error.exceptions)])
    return text


def _name(error: BaseException) -> str:
    """The type, with the system's or the database's code, which tells a full disk from a lock."""
    kind = type(error)
    name = f"{kind.__module__}.{kind.__qualname__}".removeprefix("builtins.")
    if isinstance(error, ImportError):  # It speaks of code alone.
        return f"{name}: {error}"
    for attribute in ("errno", "sqlite_errorname", "sqlstate"):
        if code := getattr(error, attribute, None):
            return f"{name} ({attribute} {code})"
    return name
