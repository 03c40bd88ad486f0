import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from buzzsite.operations.backups.format import BackupError
from buzzsite.operations.backups.restoring import restore


class Command(BaseCommand):
    help = "Load a backup into the configured database, SQLite or PostgreSQL. All or nothing."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", help="Or - for standard input.")
        parser.add_argument(
            "--replace", action="store_true", help="Erase what the database holds now."
        )

    def handle(self, *, file: str, replace: bool, **_: Any) -> None:
        try:
            with sys.stdin.buffer if file == "-" else Path(file).open("rb") as source:
                header, rows = restore(source, replace=replace)
        except BackupError as error:
            raise CommandError(f"{error} Nothing was changed.") from None
        self.stdout.write(
            f"Restored {rows} rows as they were at {header.created_at}. "
            "Whatever was forgotten, erased or revoked since then is back."
        )
