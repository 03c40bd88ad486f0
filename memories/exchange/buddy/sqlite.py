import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from memories.errors import Invalid
from memories.exchange.buddy.address import Address
from memories.exchange.buddy.layout import Found, MemoryRow, is_buddys

FAILURES = (sqlite3.Error,)
TIME = "%Y-%m-%d %H:%M:%S"


def read(address: Address) -> Iterator[Found]:
    path = _path(address)
    if not path.is_file():
        raise Invalid(f"There is no database at {path}.")
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
        database.row_factory = sqlite3.Row
        listed = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        for table in address.tables or [name for (name,) in listed]:
            columns = database.execute("SELECT name FROM pragma_table_info(?)", [table])
            if is_buddys(name for (name,) in columns):
                for row in database.execute(f"SELECT * FROM {_quoted(table)}"):
                    yield table, dict(row)


def write(address: Address, rows: list[MemoryRow]) -> None:
    path, table = _path(address), _quoted(address.table())
    if not path.exists():
        path.touch(mode=0o600)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(
            f"""CREATE TABLE IF NOT EXISTS {table} (
                id VARCHAR NOT NULL PRIMARY KEY, user_id VARCHAR, memory VARCHAR,
                created_at DATETIME DEFAULT CURRENT_TIMESTAMP,
                updated_at DATETIME DEFAULT CURRENT_TIMESTAMP)"""
        )
        database.executemany(
            f"INSERT OR REPLACE INTO {table} (id, user_id, memory, created_at, updated_at)"
            " VALUES (?, ?, ?, ?, ?)",
            map(_values, rows),
        )


def _values(row: MemoryRow) -> tuple[str, ...]:
    times = (moment.strftime(TIME) for moment in (row.created_at, row.updated_at))
    return (row.id, row.user_id, json.dumps(row.memory), *times)


def _path(address: Address) -> Path:
    if address.host or not address.path:
        raise Invalid("Write sqlite:///relative/file.db or sqlite:////absolute/file.db.")
    return Path(address.path).expanduser().resolve()


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
