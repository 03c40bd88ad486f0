"""Lets one method serve both the blocking client and the async one.

Each is written once, as a coroutine. Over a blocking connection it never has to wait for an event
loop, so a single step runs it to its end.
"""

from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, overload

P = ParamSpec("P")
R = TypeVar("R")


class Blocking:
    """Its operations return their results."""


class Awaiting:
    """Its operations are awaited."""


class operation(Generic[P, R]):
    def __init__(self, method: Callable[Concatenate[Any, P], Coroutine[Any, Any, R]]) -> None:
        @wraps(method)
        def blocking(instance: Any, /, *args: P.args, **kwargs: P.kwargs) -> R:
            try:
                method(instance, *args, **kwargs).send(None)
            except StopIteration as finished:
                return finished.value
            raise RuntimeError(f"{method.__name__} waited for an event loop.")

        self._blocking, self._awaited = blocking, method

    @overload
    def __get__(self, instance: Blocking, owner: type) -> Callable[P, R]: ...
    @overload
    def __get__(self, instance: Awaiting, owner: type) -> Callable[P, Coroutine[Any, Any, R]]: ...
    @overload
    def __get__(self, instance: None, owner: type) -> Callable[..., R]: ...
    def __get__(self, instance: Any, owner: type) -> Any:
        function: Any = self._blocking if issubclass(owner, Blocking) else self._awaited
        return function.__get__(instance, owner)
