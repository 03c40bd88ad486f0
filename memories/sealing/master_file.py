"""Changes which keys the master key file lists. No key leaves it before it is safe elsewhere."""

import os
from pathlib import Path

from django.conf import settings

from memories.sealing.keyfile import new_secret
from memories.sealing.master import MasterKeyError
from memories.sealing.private_files import private_file, sync_folder


def add_master_key() -> None:
    """Make a new key the current one. The others stay, to open what they wrapped."""
    _rewrite([new_secret(), *_listed()])


def move_old_keys(destination: Path) -> None:
    current, *old = _listed()
    descriptor = os.open(destination, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    with os.fdopen(descriptor, "w") as file:
        file.write("\n".join(old) + "\n")
        file.flush()
        os.fsync(descriptor)
    sync_folder(destination.parent)
    _rewrite([current])


def _listed() -> list[str]:
    lines = settings.MASTER_KEY_FILE.read_text(errors="replace").splitlines()
    return [line.strip() for line in lines if line.strip()]


def _rewrite(keys: list[str]) -> None:
    path = settings.MASTER_KEY_FILE.resolve()
    before = path.stat()
    if before.st_uid != os.geteuid():
        raise MasterKeyError(
            f"Run this as the user who owns {path}, or the server could no longer read it."
        )
    with private_file(path) as file:
        file.writelines(f"{key}\n".encode() for key in keys)
    if before.st_mode & 0o040:  # The server may read it through its group.
        os.chown(path, -1, before.st_gid)
        path.chmod(0o640)
    sync_folder(path.parent)
