"""Files of secrets. Settings import this module, so it uses nothing of Django's."""

import os
import secrets
from contextlib import suppress
from pathlib import Path

from memories.sealing.private_files import private_file


def new_secret() -> str:
    return secrets.token_urlsafe(48)


def read_or_create_secret(path: Path) -> str:
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A link never overwrites, so processes that start together agree on one whole secret.
        with suppress(FileExistsError), private_file(path, put=os.link) as file:
            file.write(f"{new_secret()}\n".encode())
    return path.read_text().strip()
