"""Keeps work that may wait for a model from taking all of a worker's threads."""

import threading
from collections.abc import Callable, Hashable

Job = Callable[[], None]


class Lanes:
    """Runs a few jobs at once, and one at a time for each key, in the threads that bring them.

    A thread that finds no lane free leaves its job to those at work, and returns at once. Jobs
    wait only in memory, so they must be ones that a sweep would find again.
    """

    def __init__(self, count: int) -> None:
        self._count = count
        self._waiting: dict[Hashable, Job] = {}
        self._running: set[Hashable] = set()
        self._lock = threading.Lock()

    def run(self, key: Hashable, job: Job) -> None:
        with self._lock:
            self._waiting[key] = job
        while taken := self._take():
            key, job = taken
            try:
                job()
            finally:
                with self._lock:
                    self._running.remove(key)

    def _take(self) -> tuple[Hashable, Job] | None:
        with self._lock:
            if len(self._running) < self._count:
                for key in self._waiting:
                    if key not in self._running:
                        self._running.add(key)
                        return key, self._waiting.pop(key)
        return None
