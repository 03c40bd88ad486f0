import json
import re
from collections.abc import Iterator
from typing import Any

from redis import Redis, RedisError

from memories.exchange.buddy.address import Address
from memories.exchange.buddy.layout import Found, MemoryRow

FAILURES = (RedisError,)
PREFIX = "BUDDY_memory"
BATCH = 1000


def read(address: Address) -> Iterator[Found]:
    with _connect(address) as client:
        for prefix in address.tables or [PREFIX]:
            pattern = re.sub(r"[\\*?\[\]]", r"\\\g<0>", prefix) + ":*"
            keys = sorted(set(client.scan_iter(match=pattern, count=BATCH)))
            for start in range(0, len(keys), BATCH):
                batch = keys[start : start + BATCH]
                for key, value in zip(batch, client.mget(batch), strict=True):
                    if value is not None:  # It expired after the scan.
                        yield prefix, _row(key, value)


def write(address: Address, rows: list[MemoryRow]) -> None:
    with _connect(address) as client, client.pipeline(transaction=True) as pipeline:
        client.ping()
        for row in rows:
            pipeline.set(f"{address.table(PREFIX)}:{row.id}", json.dumps(row.document()))
        pipeline.execute()


def _row(key: bytes, value: bytes) -> dict[str, Any]:
    try:
        row = json.loads(value)
    except (ValueError, RecursionError):
        row = None
    # A row with no memory is reported as skipped, under this name.
    return row if isinstance(row, dict) else {"id": key.decode(errors="replace")}


def _connect(address: Address) -> Any:
    return Redis.from_url(address.url, socket_connect_timeout=10, socket_timeout=60)
