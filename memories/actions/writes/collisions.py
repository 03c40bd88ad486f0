"""Runs a write again when the database cancelled it because of another.

Lock order prevents nearly all collisions. Two kinds remain: a deadlock, such as between people
who each say "forget" in a room that the other has spoken in, and a row that refers to one deleted
meanwhile. The database undoes the whole transaction, so a second run is safe, and it either
succeeds or finds out what is gone.
"""

import logging
import random
import time
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from django.db import DatabaseError, connection

logger = logging.getLogger(__name__)

P = ParamSpec("P")
R = TypeVar("R")

RERUNS = 4
# PostgreSQL's codes for a deadlock and a broken reference, and SQLite's for the latter.
CODES = {"40P01", "23503", "SQLITE_CONSTRAINT_FOREIGNKEY"}


def is_collision(error: BaseException) -> bool:
    codes = {getattr(error.__cause__, name, None) for name in ("sqlstate", "sqlite_errorname")}
    return isinstance(error, DatabaseError) and not CODES.isdisjoint(codes)


def rerun_on_collision(write: Callable[P, R]) -> Callable[P, R]:
    """For a function that is one transaction. Inside a larger one, the outermost reruns."""

    @wraps(write)
    def run(*args: P.args, **kwargs: P.kwargs) -> R:
        for attempt in range(0 if connection.in_atomic_block else RERUNS):
            try:
                return write(*args, **kwargs)
            except DatabaseError as error:
                if not is_collision(error):
                    raise
            logger.info("%s collided with another write, and runs again.", write.__name__)
            # Uneven pauses keep two losers from meeting again.
            time.sleep(random.uniform(0, 0.25 * 2**attempt))
        return write(*args, **kwargs)

    return run
