import time
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError
from django.db import connection
from filelock import FileLock, Timeout

from buzzsite.operations.installation import prepare
from memories.actions.erasure.scrubbing import scrub, want_scrub
from memories.actions.key_rotation import Rewrapped, rewrap_keys
from memories.sealing.master import keyring, master_ids_in_use
from memories.sealing.master_file import add_master_key, move_old_keys

# A request that read the old key just before the new one came may store a notebook under it. By
# this time it has done so or given up, and a last pass finds the notebook.
SETTLE_SECONDS = 600

BY_HAND = """
1. Make a key: openssl rand -hex 32
2. On every host, add it on a line after the old key, and restart.
3. On every host, put it on the first line, and restart.
4. Run: buzzsite rotate_key --rewrap"""


class Command(BaseCommand):
    help = "Change the master key while serving. If it is interrupted, run it again."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        mode = parser.add_mutually_exclusive_group()
        mode.add_argument(
            "--rewrap", action="store_true", help="Make no key: move to the first one listed."
        )
        mode.add_argument(
            "--shared-file", action="store_true", help="Every host reads this very key file."
        )
        mode.add_argument(
            "--retire-to", type=Path, metavar="FILE", help="Move the old keys to this new file."
        )

    def handle(self, *, rewrap: bool, shared_file: bool, retire_to: Path | None, **_: Any) -> None:
        prepare()
        try:
            with FileLock(settings.DATA_DIR / "rotate.lock", timeout=0, mode=0o600):
                if retire_to:
                    self.retire(retire_to)
                elif rewrap:
                    self.report(self.rewrap())
                else:
                    self.rotate(shared_file=shared_file)
        except Timeout:
            raise CommandError("Another rotation is running.") from None

    def rotate(self, *, shared_file: bool) -> None:
        if settings.MASTER_KEY:
            raise CommandError(f"Only you can change BUZZSITE_MASTER_KEY:{BY_HAND}")
        if connection.vendor != "sqlite" and not shared_file:
            raise CommandError(
                "A host that lacks the new key could read nothing. If every host reads this "
                f"very file, {settings.MASTER_KEY_FILE}, add --shared-file. Otherwise:{BY_HAND}"
            )
        if (rewrapped := self.rewrap()).count:
            self.stdout.write("Finished an earlier rotation. Run this again for another new key.")
        else:
            add_master_key()
            self.stdout.write(
                f"The new key is the first line of {settings.MASTER_KEY_FILE}. "
                "Copy the file to a safe place now, apart from your backups."
            )
            rewrapped = self.rewrap()
        self.report(rewrapped)

    def rewrap(self) -> Rewrapped:
        rewrapped = rewrap_keys()
        if rewrapped.count:  # The old wrappings would still open with the old key.
            want_scrub()
            scrub()
        return rewrapped

    def report(self, rewrapped: Rewrapped) -> None:
        current, *old = (key.id for key in keyring())
        self.stdout.write(f"Wrapped {rewrapped.count} data keys with the master key {current}.")
        if rewrapped.damaged:
            raise CommandError(" ".join([*rewrapped.damaged, "Run buzzsite doctor."]))
        if old:
            self.stdout.write(f"Still listed, as earlier backups need them: {', '.join(old)}.")

    def retire(self, destination: Path) -> None:
        if settings.MASTER_KEY:
            raise CommandError(
                "Only you can change BUZZSITE_MASTER_KEY. Run buzzsite rotate_key --rewrap, then "
                "keep the old lines somewhere safe and take them out of the setting."
            )
        current, *old = (key.id for key in keyring())
        if not old:
            raise CommandError("There is no old key.")
        age = time.time() - settings.MASTER_KEY_FILE.stat().st_mtime
        if age < SETTLE_SECONDS:
            raise CommandError(
                "A request that began before the rotation may still need the old key. "
                f"Try again in {SETTLE_SECONDS - age:.0f} seconds."
            )
        self.rewrap()
        if needed := master_ids_in_use() - {current}:
            raise CommandError(
                f"Records still need {', '.join(sorted(needed))}. Run buzzsite doctor."
            )
        move_old_keys(destination)
        self.stdout.write(
            f"Moved {', '.join(old)} to {destination}. "
            "Keep it for as long as you keep a backup from before the rotation."
        )
