"""Files of secrets. Settings import this module, so it uses nothing of Django's."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path


def new_secret() -> str:
    return secrets.token_urlsafe(48)


def read_or_create_secret(path: Path) -> str:
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = _draft(path, new_secret())
        # A link never overwrites, so processes that start together agree on one whole secret.
        with suppress(FileExistsError):
            os.link(draft, path)
        draft.unlink()
    return path.read_text().strip()


def replace_secret(path: Path, secret: str) -> None:
    _draft(path, secret).replace(path)


def _draft(path: Path, secret: str) -> Path:
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")  # mode 600
    with os.fdopen(descriptor, "w") as file:
        file.write(secret + "\n")
        file.flush()
        os.fsync(descriptor)
    return Path(name)
