"""Loads a backup: builds the tables that it was made from, fills them, and migrates forward.

The risk is half a database. Both SQLite and PostgreSQL can roll back changes to tables, so all of
it, from dropping the old ones on, is one transaction.
"""

import time
from collections.abc import Iterator
from typing import IO, Any

from django.apps import apps
from django.core.exceptions import FieldDoesNotExist, ValidationError
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, transaction
from django.db.models import Model

from buzzsite.operations.backups.format import DAMAGED, BackupError, Header, read
from buzzsite.operations.backups.schema import create_tables, models_at
from buzzsite.serving.background import HEARTBEAT_SECONDS
from memories.actions.erasure.scrubbing import want_scrub
from memories.models import Heartbeat, Owner
from memories.sealing.master import MasterKeyError, keyring

BATCH = 100


def restore(source: IO[bytes], *, replace: bool = False) -> tuple[Header, int]:
    """Return the backup's header and the number of rows."""
    header, lines = read(source)
    _check_keys(header)
    models = models_at(header.migrations)
    if replace and _has_owners():
        _check_stopped()
    # SQLite alters tables only with these checks off, and cannot turn them off in a transaction.
    with connection.constraint_checks_disabled(), transaction.atomic():
        if (replacing := _has_owners()) and not replace:
            raise BackupError("The database is not empty. Add --replace to erase what it holds.")
        _drop_tables()
        create_tables(header.migrations)
        if connection.vendor == "postgresql":
            # Adding a foreign key makes it immediate, but a row may come before what it refers to.
            with connection.cursor() as cursor:
                cursor.execute("SET CONSTRAINTS ALL DEFERRED")
        try:
            count = _load(lines, models)
            connection.check_constraints()
        except (DataError, IntegrityError) as error:
            raise BackupError(f"The database refused a row: {str(error).splitlines()[0]}") from None
        except (FieldDoesNotExist, KeyError, TypeError, ValidationError, ValueError):
            raise BackupError(DAMAGED) from None
        with connection.cursor() as cursor:
            for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
                cursor.execute(statement)
        call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
        if replacing:
            want_scrub()
    return header, count


def _check_keys(header: Header) -> None:
    if not header.key_ids:
        return
    needs = f"The backup needs the master key {' and '.join(header.key_ids)}."
    try:
        held = [key.id for key in keyring()]
    except MasterKeyError as error:
        raise BackupError(f"{needs} {error}") from None
    if not set(header.key_ids) <= set(held):
        raise BackupError(
            f"Wrong master key: this installation has {' and '.join(held)}. {needs} "
            "Add it, on a line of its own, to the key file or to BUZZSITE_MASTER_KEY."
        )


def _has_owners() -> bool:
    """Every record belongs to one."""
    tables = connection.introspection.table_names()
    return Owner._meta.db_table in tables and Owner.objects.exists()


def _check_stopped() -> None:
    """A running server's indexes would no longer match the rows."""
    if Heartbeat.is_alive("worker"):
        beats = Heartbeat.objects.filter(name="worker").values_list("at")
        before = beats.first()
        time.sleep(2 * HEARTBEAT_SECONDS)  # It may only just have been stopped.
        if beats.first() != before:
            raise BackupError("A server is using this database. Stop it before replacing the data.")


def _drop_tables() -> None:
    ours = ("django_", *(f"{app.label}_" for app in apps.get_app_configs() if app.models))
    cascade = " CASCADE" if connection.vendor == "postgresql" else ""
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            if table.startswith(ours):
                cursor.execute(f"DROP TABLE {connection.ops.quote_name(table)}{cascade}")


def _load(lines: Iterator[Any], models: dict[str, type[Model]]) -> int:
    count, table = 0, None
    for value in lines:
        if isinstance(value, list) and table:
            table.add(value)
            count += 1
            continue
        if table:
            table.flush()
        if "model" in value:
            table = _Table(models[value["model"]], value["columns"])
        elif value["rows"] == count and next(lines, None) is None:  # That reads gzip's checksum.
            return count
        else:
            break
    raise BackupError(DAMAGED)


class _Table:
    """Inserts rows as they are. The ORM would renew automatic dates."""

    def __init__(self, model: type[Model], columns: list[str]) -> None:
        self.fields: list[Any] = [model._meta.get_field(column) for column in columns]
        self.rows: list[list[Any]] = []
        quote = connection.ops.quote_name
        name = quote(model._meta.db_table)
        names = ", ".join(quote(field.column) for field in self.fields)
        self.insert = f"INSERT INTO {name} ({names}) VALUES ({', '.join(['%s'] * len(columns))})"
        with connection.cursor() as cursor:
            cursor.execute(f"DELETE FROM {name}")  # A migration may have put rows there.

    def add(self, row: list[Any]) -> None:
        pairs = zip(self.fields, row, strict=True)
        self.rows.append([f.get_db_prep_save(f.to_python(value), connection) for f, value in pairs])
        if len(self.rows) >= BATCH:
            self.flush()

    def flush(self) -> None:
        with connection.cursor() as cursor:
            cursor.executemany(self.insert, self.rows)
        self.rows = []
