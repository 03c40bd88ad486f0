"""A pool of threads that gives each job to the thread that worked last.

The standard pool takes its idle threads in turn. Each has a database connection of its own, and
SQLite drops a connection's cache when another one writes, so taking turns keeps them all cold.
"""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor, Future
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")
Job = tuple[Future[Any], Callable[[], Any]]


class WarmPool(Executor):
    """Threads start on demand, and last as long as the process."""

    def __init__(self, size: int, *, name: str) -> None:
        self._name, self._unstarted = name, size
        self._idle: list[SimpleQueue[Job]] = []
        self._waiting: deque[Job] = deque()
        self._lock = threading.Lock()

    def submit(self, work: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        future: Future[T] = Future()
        job = (future, partial(work, *args, **kwargs))
        with self._lock:
            if not self._idle and self._unstarted:
                self._start_thread()
            if self._idle:
                self._idle.pop().put(job)
            else:
                self._waiting.append(job)
        return future

    def _start_thread(self) -> None:
        inbox: SimpleQueue[Job] = SimpleQueue()
        threading.Thread(target=self._serve, args=[inbox], name=self._name, daemon=True).start()
        self._idle.append(inbox)
        self._unstarted -= 1

    def _serve(self, inbox: SimpleQueue[Job]) -> None:
        while True:
            _run(*inbox.get())
            with self._lock:
                if self._waiting:
                    inbox.put(self._waiting.popleft())
                else:
                    self._idle.append(inbox)


def _run(future: Future[T], work: Callable[[], T]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)
