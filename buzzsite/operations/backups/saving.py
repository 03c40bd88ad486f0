"""Writes a backup from one snapshot of the database, and makes no writer wait."""

import gzip
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from typing import IO, Any

from django.db import connection, transaction
from django.utils import timezone

from buzzsite.operations.backups.format import BackupError, Header, line, read
from buzzsite.operations.backups.schema import applied_migrations, models_at
from memories.models import Owner
from memories.models.every_row import every_row
from memories.sealing.master import master_ids_in_use
from memories.sealing.private_files import private_file, sync_folder

# A stored sign-in would let whoever has the file in. The rest tell only of the running server,
# or are made again from the messages.
LEFT_OUT = ("sessions.", "axes.", "memories.heartbeat", "sessions_app.snapshot")
WHERE = "Check BUZZSITE_DATA_DIR and BUZZSITE_DATABASE_URL."


def back_up_to_file(path: Path) -> tuple[Header, int]:
    """The file appears whole or not at all, and replaces only a backup of this installation."""
    if path.exists():
        _check_replaceable(path)
    if not path.parent.is_dir():
        raise BackupError(f"There is no folder {path.parent}.")
    with private_file(path) as file:
        result = back_up(file)
    sync_folder(path.parent)
    return result


def back_up(destination: IO[bytes]) -> tuple[Header, int]:
    """Return its header and the number of rows. It needs no key, and does not migrate."""
    count = 0
    with _snapshot():
        _check_not_empty()
        models = models_at(migrations := applied_migrations())
        now = timezone.now().isoformat(timespec="seconds")
        header = Header(now, migrations, sorted(master_ids_in_use()))
        # Ciphertext does not compress, so a higher level would only cost time.
        with gzip.GzipFile("", "wb", compresslevel=1, fileobj=destination) as file:
            file.write(header.as_line())
            for label, model in models.items():
                if label.startswith(LEFT_OUT):
                    continue
                columns = [field.attname for field in model._meta.concrete_fields]
                file.write(line({"model": label, "columns": columns}))
                for row in every_row(model._base_manager, *columns):
                    file.write(line(row[1:]))
                    count += 1
            file.write(line({"rows": count}))
    destination.flush()
    return header, count


def _check_not_empty() -> None:
    """Any command makes the tables in a mistyped data folder, so their being there says nothing."""
    if (
        Owner._meta.db_table not in connection.introspection.table_names()
        or not Owner.objects.exists()
    ):
        raise BackupError(f"The database is empty: it has no account. {WHERE}")


def _check_replaceable(path: Path) -> None:
    _check_not_empty()
    with path.open("rb") as earlier:
        try:
            _, lines = read(earlier)
        except BackupError:
            raise BackupError(f"{path} exists and is not a backup. Choose another name.") from None
        theirs: set[str] = set()
        with suppress(BackupError):  # A damaged backup may be replaced.
            theirs.update(_joining_times(lines))
    # When its accounts were made tells an installation from any other, whatever its keys are now.
    ours = {time.isoformat() for time in Owner.objects.values_list("date_joined", flat=True)}
    if theirs and theirs.isdisjoint(ours):
        raise BackupError(
            f"{path} is a backup of another installation: none of its accounts is here. "
            f"{WHERE} Or choose another name."
        )


def _joining_times(lines: Iterator[Any]) -> Iterator[str]:
    for heading in lines:
        if isinstance(heading, dict) and heading.get("model") == Owner._meta.label_lower:
            column = heading["columns"].index("date_joined")
            yield from (row[column] for row in takewhile(lambda row: isinstance(row, list), lines))
            return


@contextmanager
def _snapshot() -> Iterator[None]:
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("BEGIN DEFERRED")  # atomic() would take the write lock.
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")
        else:
            with transaction.atomic():
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
                yield
