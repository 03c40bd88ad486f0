"""Keeps work that may wait for a model from taking all of a worker's threads."""

import threading
from collections.abc import Callable, Hashable

# It does one step, and returns whether there is more.
Job = Callable[[], bool | None]


class Lanes:
    """Runs a few jobs at once, and one at a time for each key, in the threads that bring them.

    Owners take turns, step by step, and so do each owner's keys. A thread that finds no lane free
    leaves its job to those at work, and returns at once. Jobs wait only in memory, so they must
    be ones that a sweep would find again.
    """

    def __init__(self, count: int) -> None:
        self._count = count
        self._waiting: dict[Hashable, dict[Hashable, Job]] = {}
        self._running: set[Hashable] = set()
        self._lock = threading.Lock()

    def run(self, key: Hashable, job: Job, *, owner: Hashable = None) -> None:
        with self._lock:
            self._waiting.setdefault(owner, {})[key] = job
        while taken := self._take():
            owner, key, job = taken
            more = None
            try:
                more = job()
            finally:
                with self._lock:
                    self._running.remove(key)
                    # To the back of the line, behind whoever came meanwhile.
                    jobs = self._waiting.pop(owner, {})
                    if again := jobs.pop(key, job if more else None):
                        jobs[key] = again
                    if jobs:
                        self._waiting[owner] = jobs

    def _take(self) -> tuple[Hashable, Hashable, Job] | None:
        with self._lock:
            if len(self._running) >= self._count:
                return None
            for owner, jobs in self._waiting.items():
                for key in jobs:
                    if key not in self._running:
                        self._running.add(key)
                        job = self._waiting.pop(owner).pop(key)
                        if jobs:
                            self._waiting[owner] = jobs
                        return owner, key, job
        return None
