"""Has Python switch threads often while a long request runs.

A search gives up the GIL at every query, and beside a busy thread it would wait 5 ms each time to
get it back. Switching often costs CPU when many threads are busy, so it is not done always.
"""

import asyncio
import sys
from collections.abc import Iterator
from contextlib import contextmanager

LONG_REQUEST = 0.2
USUAL, OFTEN = sys.getswitchinterval(), 0.0002

_long: set[object] = set()


@contextmanager
def sharing_the_gil() -> Iterator[None]:
    """Round a request, on the event loop."""
    request = object()

    def has_run_long() -> None:
        _long.add(request)
        sys.setswitchinterval(OFTEN)

    timer = asyncio.get_running_loop().call_later(LONG_REQUEST, has_run_long)
    try:
        yield
    finally:
        timer.cancel()
        _long.discard(request)
        if not _long:
            sys.setswitchinterval(USUAL)
