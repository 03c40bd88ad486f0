"""Writes a file that only its owner can read, and that appears whole or not at all."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO


@contextmanager
def private_file(
    path: Path, *, hidden: bool = True, put: Callable[[str, Path], None] = os.replace
) -> Iterator[IO[bytes]]:
    """It is a draft beside `path` until it is whole. Then `put` gives it that name."""
    prefix, suffix = (f".{path.name}.", "") if hidden else (f"{path.name}.", ".partial")
    descriptor, draft = tempfile.mkstemp(suffix, prefix, path.parent)  # mode 600
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        put(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)


def sync_folder(folder: Path) -> None:
    """Without this, a power cut can undo a rename that has already been relied on."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
