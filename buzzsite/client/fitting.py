"""Makes what a framework hands over fit the server's limits.

An adapter is called once the work is done. A refusal then would lose a whole run for one binary
tool result or one large photo.
"""

import logging
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from buzzsite.client.encoding import encode
from buzzsite.client.records import Saved

logger = logging.getLogger(__name__)

MESSAGE_BYTES = 1024 * 1024
MESSAGES_PER_CALL = 1000
# A request holds 10 MiB.
BATCH_BYTES = 9 * MESSAGE_BYTES
UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")
# Ids are shorter than this, so cutting never breaks one.
SHORTEST_CUT = 400
# Fields that hold ids, labels or encoded bytes.
NOT_WORDS = re.compile(
    r"id|\w*(_id|Id|_data)|type|role|status|signature|encrypted_content|image_url"
)


def storable(value: Any) -> Any:
    """Each NUL or lone surrogate becomes U+FFFD, so texts keep their lengths."""
    return _with_texts(value, lambda text: UNSTORABLE.sub("\ufffd", text))


def fits(value: Any, limit: int = MESSAGE_BYTES) -> bool:
    """Measured as the server does: a text by its bytes, and anything else by its JSON."""
    return len(value.encode() if isinstance(value, str) else encode(value)) <= limit


def cut(value: Any, limit: int = MESSAGE_BYTES) -> Any:
    """A storable value, with its longest texts cut until it fits."""
    longest = limit

    def shorten(text: str) -> str:
        return text[:longest]

    while not fits(value, limit) and longest > SHORTEST_CUT:
        longest = longest * 3 // 4
        value = _with_texts(value, shorten)
    if longest < limit:
        warn_of_loss("The end of a text")
    return value


def warn_of_loss(what: str) -> None:
    logger.warning("%s was left out of what Buzzsite keeps, because it is too large.", what)


def warn_of_evictions(saved: Saved) -> None:
    if saved.evicted:
        logger.warning(
            "The memory cap is reached, so Buzzsite archived the least recently used: %s. "
            "They can be restored on the Knowledge page.",
            ", ".join(saved.evicted),
        )


def batches(messages: Iterable[Mapping[str, Any]]) -> Iterator[list[Mapping[str, Any]]]:
    batch: list[Mapping[str, Any]] = []
    spent = 0
    for message in messages:
        size = len(encode(message))
        if batch and (len(batch) == MESSAGES_PER_CALL or spent + size > BATCH_BYTES):
            yield batch
            batch, spent = [], 0
        batch.append(message)
        spent += size
    if batch:
        yield batch


def words_in(value: Any) -> str:
    """What a structure says. Forgetting reads a message's content, and never its `extra`."""
    if isinstance(value, dict):
        value = [inner for name, inner in value.items() if not NOT_WORDS.fullmatch(str(name))]
    if isinstance(value, list):
        return "\n".join(filter(None, map(words_in, value)))
    return "" if value is None else str(value)


def _with_texts(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return {_with_texts(k, change): _with_texts(v, change) for k, v in value.items()}
    if isinstance(value, list | tuple):
        return [_with_texts(inner, change) for inner in value]
    # JSON has no NaN or infinity.
    return None if isinstance(value, float) and not math.isfinite(value) else value
