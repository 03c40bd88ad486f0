"""Writes a backup from one snapshot of the database, and makes no writer wait."""

import gzip
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from django.db import connection, transaction
from django.utils import timezone

from buzzsite.backups.format import BackupError, Header, line, read
from buzzsite.backups.schema import applied_migrations, models_at
from memories.sealing.listing import sync_folder
from memories.sealing.master import master_ids_in_use

# A stored sign-in would let whoever has the file in. The rest tell only of the running server.
LEFT_OUT = ("sessions.", "axes.", "memories.heartbeat")
CHUNK = 100  # A row can be over 1 MiB.


def back_up_to_file(path: Path) -> tuple[Header, int]:
    """The file appears whole or not at all, and replaces nothing but an earlier backup."""
    if path.exists():
        try:
            with path.open("rb") as earlier:
                read(earlier)
        except BackupError:
            raise BackupError(f"{path} exists and is not a backup. Choose another name.") from None
    if not path.parent.is_dir():
        raise BackupError(f"There is no folder {path.parent}.")
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")  # mode 600
    try:
        with os.fdopen(descriptor, "wb") as file:
            result = back_up(file)
            os.fsync(descriptor)
        Path(draft).replace(path)
        sync_folder(path.parent)
    finally:
        Path(draft).unlink(missing_ok=True)
    return result


def back_up(destination: IO[bytes]) -> tuple[Header, int]:
    """Return its header and the number of rows. It needs no key, and does not migrate."""
    count = 0
    with _snapshot():
        if not (migrations := applied_migrations()):
            raise BackupError(
                "The database is empty. Check BUZZSITE_DATA_DIR and BUZZSITE_DATABASE_URL."
            )
        models = models_at(migrations)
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
                for row in model._base_manager.order_by().values_list(*columns).iterator(CHUNK):
                    file.write(line(row))
                    count += 1
            file.write(line({"rows": count}))
    destination.flush()
    return header, count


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
