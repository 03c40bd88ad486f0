"""Folders and ZIP archives, as names whose bytes are fetched only if they are wanted.

Nothing is ever unpacked to disk, so a member's name cannot lead anywhere, and sizes are added up
before anything is inflated.
"""

import io
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from memories.errors import Invalid, TooLarge
from memories.exchange.records import check_count
from memories.limits import IMPORT_BYTES, size_name

MOST_FILES = 20_000
OFFICE_PARTS = {"[Content_Types].xml", "mimetype"}
CLUTTER = {"__macosx", ".git", "thumbs.db", "desktop.ini", "node_modules", ".venv"}
WANTED_DOT_FILES = {".cursorrules", ".windsurfrules", ".clinerules", ".rels"}


class Member(NamedTuple):
    size: int
    open: Callable[[], AbstractContextManager[IO[bytes]]]

    def load(self) -> bytes:
        check_size(self.size)
        return self.start(self.size + 1)

    def start(self, size: int) -> bytes:
        with self.open() as file:
            return file.read(size)


Folder = dict[str, Member]


def check_size(size: int) -> None:
    if size > IMPORT_BYTES:
        raise TooLarge(f"An import is limited to {size_name(IMPORT_BYTES)}. Split it into parts.")


def composed(name: str) -> str:
    """macOS writes é as two characters. A name becomes a key, which must not depend on that."""
    return unicodedata.normalize("NFC", name)


def load(folder: Folder, names: Iterable[str]) -> dict[str, bytes]:
    names = sorted(names)
    check_size(sum(folder[name].size for name in names))
    return {name: folder[name].load() for name in names}


def on_disk(root: Path) -> Folder:
    folder: Folder = {}
    for path in root.rglob("*"):
        name = composed(path.relative_to(root).as_posix())
        if _is_content(name) and path.is_file():
            folder[name] = file_on_disk(path)
            check_count(len(folder), MOST_FILES, "files")
    return folder


def file_on_disk(path: Path) -> Member:
    return Member(path.stat().st_size, lambda: path.open("rb"))


def in_memory(files: dict[str, bytes]) -> Folder:
    return {composed(name): file_in_memory(data) for name, data in files.items()}


def file_in_memory(data: bytes) -> Member:
    return Member(len(data), partial(io.BytesIO, data))


def zipped(file: IO[bytes]) -> Folder:
    """Its members can be read for as long as the file is open."""
    if isinstance(file, io.BytesIO):
        # Counted on an upload's raw bytes, as opening it already builds an object for each member.
        check_count(file.getvalue().count(b"PK\x01\x02"), MOST_FILES, "files")
    try:
        archive = _opened(file)
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OverflowError):
        raise Invalid("The ZIP archive is cut off or damaged. Download it again.") from None
    return {
        name: Member(info.file_size, partial(_inflating, archive, info))
        for info in archive.infolist()
        if _is_content(name := composed(info.filename.replace("\\", "/")))
    }


def _opened(file: IO[bytes]) -> zipfile.ZipFile:
    try:
        # macOS and `zip` write names in UTF-8 without setting the flag that says so.
        return zipfile.ZipFile(file, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        return zipfile.ZipFile(file)


@contextmanager
def _inflating(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
    if info.flag_bits & 1:
        raise Invalid("The ZIP archive has a password. Unpack it, and import what it holds.")
    # Python inflates the other methods without a bound, whatever size the archive declares.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Invalid("The ZIP archive uses a rare compression method. Unpack it first.")
    try:
        with archive.open(info) as member:
            yield member
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError):
        raise Invalid(f"{info.filename} in the ZIP archive is damaged.") from None


def _is_content(name: str) -> bool:
    path = PurePosixPath(name)
    clutter = CLUTTER.intersection(map(str.lower, path.parts))
    hidden = path.name.startswith(".") and path.name not in WANTED_DOT_FILES
    return bool(path.name) and not name.endswith("/") and not clutter and not hidden
