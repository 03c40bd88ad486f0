from collections.abc import Iterator

import psycopg
from psycopg.rows import dict_row
from psycopg.sql import SQL, Identifier
from psycopg.types.json import Jsonb

from memories.exchange.buddy.address import Address
from memories.exchange.buddy.layout import Found, MemoryRow, is_buddys

FAILURES = (psycopg.Error,)
TABLES = """SELECT table_name, array_agg(column_name::text) FROM information_schema.columns
    WHERE table_schema = %s GROUP BY table_name ORDER BY table_name"""
CREATE = SQL("""CREATE TABLE {} (
    id varchar PRIMARY KEY, user_id varchar, memory jsonb DEFAULT '{{}}',
    created_at timestamptz DEFAULT now(), updated_at timestamptz)""")
UPSERT = SQL("""INSERT INTO {} (id, user_id, memory, created_at, updated_at)
    VALUES (%s, %s, %s, %s, %s) ON CONFLICT (id) DO UPDATE
    SET user_id = excluded.user_id, memory = excluded.memory, updated_at = excluded.updated_at""")


def read(address: Address) -> Iterator[Found]:
    with psycopg.connect(address.url, connect_timeout=10) as database:
        database.read_only = True
        for table, columns in database.execute(TABLES, [address.schema]).fetchall():
            if is_buddys(columns) and (not address.tables or table in address.tables):
                everything = SQL("SELECT * FROM {}").format(Identifier(address.schema, table))
                for row in database.cursor(row_factory=dict_row).execute(everything):
                    yield table, row


def write(address: Address, rows: list[MemoryRow]) -> None:
    table = Identifier(address.schema, address.table())
    with psycopg.connect(address.url, connect_timeout=10) as database:
        # Looked up first, as even IF NOT EXISTS needs a right that Buddy's role may lack.
        if address.table() not in dict(database.execute(TABLES, [address.schema]).fetchall()):
            database.execute(
                SQL("CREATE SCHEMA IF NOT EXISTS {}").format(Identifier(address.schema))
            )
            database.execute(CREATE.format(table))
        database.cursor().executemany(
            UPSERT.format(table),
            [(r.id, r.user_id, Jsonb(r.memory), r.created_at, r.updated_at) for r in rows],
        )
