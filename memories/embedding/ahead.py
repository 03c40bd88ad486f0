"""Keeps the embedder out of transactions, where every writer would wait for it.

What a write needs embedded may depend on what it reads under its lock. So a write that meets a
text with no vector yet is undone, the text is embedded, and the write runs again.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")

Ready = dict[Hashable, Any]

_ready: ContextVar[Ready | None] = ContextVar("ready", default=None)


class NotReady(BaseException):
    """Not an Exception, so that no handler on the way takes it for a failure."""

    def __init__(self, make: Callable[[], Ready]) -> None:
        self.make = make


@contextmanager
def using_only(ready: Ready) -> Iterator[None]:
    token = _ready.set(ready)
    try:
        yield
    finally:
        _ready.reset(token)


def vectors_of(texts: Sequence[str], make: Callable[[Sequence[str]], Sequence[T]]) -> Sequence[T]:
    if (ready := _ready.get()) is None:
        return make(texts)
    if missing := [text for text in texts if (make, text) not in ready]:
        raise NotReady(lambda: {(make, t): v for t, v in zip(missing, make(missing), strict=True)})
    return [ready[make, text] for text in texts]
