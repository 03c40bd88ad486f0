from collections.abc import Iterator
from typing import Any

from pymongo import MongoClient, UpdateOne
from pymongo.errors import PyMongoError

from memories.exchange.buddy.address import Address
from memories.exchange.buddy.layout import Found, MemoryRow, is_buddys

FAILURES = (PyMongoError,)
DATABASE = "buddy"


def read(address: Address) -> Iterator[Found]:
    with _connect(address) as client:
        database = client.get_default_database(DATABASE)
        for name in address.tables or sorted(database.list_collection_names()):
            if address.tables or is_buddys(database[name].find_one() or ()):
                for document in database[name].find():
                    yield name, document


def write(address: Address, rows: list[MemoryRow]) -> None:
    with _connect(address) as client:
        collection = client.get_default_database(DATABASE)[address.table()]
        # Buddy makes the same index. Without it, each upsert would scan the collection.
        collection.create_index("id", unique=True)
        if rows:
            collection.bulk_write(
                [UpdateOne({"id": row.id}, {"$set": row.document()}, upsert=True) for row in rows]
            )


def _connect(address: Address) -> MongoClient[dict[str, Any]]:
    return MongoClient(address.url, serverSelectionTimeoutMS=10_000)
