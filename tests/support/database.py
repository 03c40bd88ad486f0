"""An empty SQLite database with every migration applied, since applying them takes seconds."""

import hashlib
import shutil
import tempfile
from functools import cache
from pathlib import Path

from filelock import FileLock

from tests.support.server import Server

ROOT = Path(__file__).parents[2]
KEPT = ROOT / ".pytest_cache" / "d" / "databases"  # Where `pytest --cache-clear` reaches.


def migrated(data_dir):
    """The folder, now holding that database. Tests of a first start or an upgrade do without."""
    data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    shutil.copy(empty_database(), data_dir / "db.sqlite3")
    return data_dir


@cache
def empty_database():
    """It is made by the real command, and again whenever a migration or a dependency changes."""
    sources = [ROOT / "constraints.txt", *sorted(ROOT.glob("*/migrations/*.py"))]
    digest = hashlib.sha256(b"".join(path.name.encode() + path.read_bytes() for path in sources))
    database = KEPT / f"{digest.hexdigest()}.sqlite3"
    KEPT.mkdir(parents=True, exist_ok=True)
    with FileLock(KEPT / "lock"):
        if not database.exists():
            with tempfile.TemporaryDirectory(dir=KEPT) as folder:
                Server(folder).run("migrate", "--skip-checks")
                Path(folder, "db.sqlite3").rename(database)
    return database
