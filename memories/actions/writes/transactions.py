"""A transaction that knows whether it is the outermost, and one that waits for no other."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from django.db import OperationalError, connection, transaction

Work = Callable[[], object]

# PostgreSQL's code for a lock that was not to be had. SQLite's all begin alike.
LOCK_NOT_AVAILABLE, SQLITE_BUSY = "55P03", "SQLITE_BUSY"


@dataclass
class Hooks:
    committed: list[Work] = field(default_factory=list)
    undone: list[Work] = field(default_factory=list)


_hooks: ContextVar[Hooks | None] = ContextVar("hooks", default=None)


@contextmanager
def one_write() -> Iterator[None]:
    """A transaction, to be used in place of `atomic` round actions, so `after_unlock` waits."""
    outer, hooks = _hooks.get(), Hooks()
    token = _hooks.set(hooks)
    try:
        with ExitStack() as stack:
            with connection.execute_wrapper(_closing_if_refused):
                stack.enter_context(transaction.atomic())
            yield
    except BaseException:
        for work in reversed(hooks.undone):
            work()
        raise
    finally:
        _hooks.reset(token)
    if outer:
        outer.committed += hooks.committed
        outer.undone += hooks.undone
        return
    for work in hooks.committed:
        work()


def _closing_if_refused(
    execute: Callable[..., Any], sql: str, params: Any, many: bool, context: dict[str, Any]
) -> Any:
    """Django leaves the cursor of SQLite's BEGIN open, and the error keeps it in a cycle.

    Whichever thread then collects it needs this connection. If that thread has the write lock,
    and this connection is waiting for the lock, both stand still until the wait times out.
    """
    try:
        return execute(sql, params, many, context)
    except OperationalError:
        context["cursor"].close()
        raise


def is_writing() -> bool:
    return _hooks.get() is not None


def after_unlock(work: Work) -> None:
    """Run it in this thread once the outermost write has committed, before its caller goes on.

    It is dropped if the write is undone. A crash drops it too, so what it has to do must be in
    the rows, for a sweep to find. Its own writes need their own `rerun_on_collision`.
    """
    if hooks := _hooks.get():
        hooks.committed.append(work)
    else:
        work()


def if_undone(work: Work) -> None:
    """For what a write has changed in this process's memory."""
    if hooks := _hooks.get():
        hooks.undone.append(work)


def write_if_free(write: Work) -> bool:
    """Return False, having changed nothing, if it would have to wait for another writer."""
    try:
        if connection.in_atomic_block:  # It is too late not to wait.
            with one_write():
                write()
        elif connection.vendor == "sqlite":
            with no_busy_timeout(), one_write():
                write()
        else:
            with one_write(), connection.cursor() as cursor:
                cursor.execute("SET LOCAL lock_timeout = 1")
                write()
    except OperationalError as error:
        cause = error.__cause__
        code = getattr(cause, "sqlstate", None) or getattr(cause, "sqlite_errorname", "")
        if not code.startswith((LOCK_NOT_AVAILABLE, SQLITE_BUSY)):
            raise
        return False
    return True


@contextmanager
def no_busy_timeout() -> Iterator[None]:
    connection.ensure_connection()
    database, seconds = connection.connection, connection.settings_dict["OPTIONS"]["timeout"]
    database.execute("PRAGMA busy_timeout = 0")
    try:
        yield
    finally:
        database.execute(f"PRAGMA busy_timeout = {int(seconds * 1000)}")
