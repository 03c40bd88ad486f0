import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from buzzsite.operations.backups.format import BackupError
from buzzsite.operations.backups.saving import back_up, back_up_to_file


class Command(BaseCommand):
    help = "Write the whole installation, still sealed and without its key, to one file."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", help="Or - for standard output.")

    def handle(self, *, file: str, **_: Any) -> None:
        try:
            header, rows = (
                back_up(sys.stdout.buffer) if file == "-" else back_up_to_file(Path(file))
            )
        except BackupError as error:
            raise CommandError(error) from None
        report = sys.stderr if file == "-" else self.stdout
        report.write(f"Backed up {rows} rows.\n")
        if header.key_ids:
            report.write(
                f"Restoring it needs the master key {' and '.join(header.key_ids)}, "
                "which is not in it. Keep a copy of the key somewhere else.\n"
            )
