"""Brings an installation, new or old, to where it can serve."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from buzzsite.checks import problems
from buzzsite.operations.backups.schema import applied_migrations, unknown_migrations
from memories.actions.erasure.scrubbing import scrub
from memories.sealing.master import ensure_master_key

ADVISORY_LOCK = int.from_bytes(b"buzzsite")  # Any number that no other program would pick.
CONNECT_SECONDS = 5
RETRY_SECONDS = 0.1


def prepare() -> None:
    """Check the settings, make or verify the keys, then migrate. Processes may do so at once."""
    if errors := [f"{found.msg} {found.hint}" for found in problems() if found.is_serious()]:
        raise ImproperlyConfigured(" ".join(errors))
    with _data_folder_lock(), _database_lock():
        _refuse_later_release()
        ensure_master_key()  # Before migrating, so that a wrong key changes nothing.
        if _has_pending_migrations():
            call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
            scrub()  # A migration may have sealed what SQLite's log still holds in plain.


def _refuse_later_release() -> None:
    """This release would write rows that lack what a later one added, or misread them."""
    if unknown := unknown_migrations(applied_migrations()):
        raise ImproperlyConfigured(
            f"The database is from a later release, with the migration {unknown[0]}. "
            "Nothing was changed. Upgrade Buzzsite on this host."
        )


def _has_pending_migrations() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


@contextmanager
def _data_folder_lock() -> Iterator[None]:
    with ExitStack() as stack:
        try:
            settings.DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
            stack.enter_context(FileLock(settings.DATA_DIR / "prepare.lock", mode=0o600))
        except OSError as error:
            raise ImproperlyConfigured(
                f"Cannot write to the data folder {settings.DATA_DIR}: {error.strerror}. "
                "Set BUZZSITE_DATA_DIR to a folder that this user can write to."
            ) from error
        yield


@contextmanager
def _database_lock() -> Iterator[None]:
    """Shut out other hosts, which share PostgreSQL but not the data folder."""
    if connection.vendor != "postgresql":
        yield
        return

    import psycopg

    # A connection of its own: the pool would take 30 seconds to fail, and not say why.
    parameters = {"connect_timeout": CONNECT_SECONDS, **connection.get_connection_params()}
    # The lock is a transaction's, because PgBouncer keeps a session open after its client has left.
    # Whoever waits ends theirs each time, or the waiters could take the connections for migrating.
    with connection.wrap_database_errors, psycopg.connect(**parameters) as holder:
        attempt = f"SELECT pg_try_advisory_xact_lock({ADVISORY_LOCK})"
        while holder.execute(attempt).fetchone() != (True,):
            holder.rollback()
            time.sleep(RETRY_SECONDS)
        holder.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
        yield
