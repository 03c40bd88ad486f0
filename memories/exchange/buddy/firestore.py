"""`firestore://PROJECT[/DATABASE]`, with Google's default credentials or its emulator."""

from collections.abc import Iterator

from google.api_core.exceptions import GoogleAPIError
from google.auth.exceptions import GoogleAuthError
from google.cloud.firestore_v1 import Client

from memories.errors import Invalid
from memories.exchange.buddy.address import Address
from memories.exchange.buddy.layout import Found, MemoryRow

FAILURES = (GoogleAPIError, GoogleAuthError)
# A commit may be 10 MiB, and a memory 64 KiB.
BATCH = 100
TIMEOUT = 60


def read(address: Address) -> Iterator[Found]:
    client = _connect(address)
    for name in address.tables or [address.table()]:
        collection = client.collection(name)
        # Sessions are the collection's own documents.
        for session in collection.stream(timeout=TIMEOUT, retry=None):
            if "session_id" in (row := session.to_dict() or {}):
                yield name, row
        # Users exist only as the parents of their memories, which `stream` does not list.
        for user in collection.list_documents(timeout=TIMEOUT):
            for memory in user.collection("memories").stream(timeout=TIMEOUT):
                yield name, {"id": memory.id, "user_id": user.id, **memory.to_dict()}


def write(address: Address, rows: list[MemoryRow]) -> None:
    if any("/" in row.user_id for row in rows):
        raise Invalid("A user_id holds a slash, which Buddy cannot store in Firestore.")
    client = _connect(address)
    for start in range(0, len(rows), BATCH):
        batch = client.batch()
        for row in rows[start : start + BATCH]:
            document = client.document(address.table(), row.user_id, "memories", row.id)
            batch.set(document, row.document())
        batch.commit(timeout=TIMEOUT)


def _connect(address: Address) -> Client:
    if not address.host:
        raise Invalid("Name the Google Cloud project: firestore://PROJECT.")
    return Client(project=address.host, database=address.path or "(default)")
