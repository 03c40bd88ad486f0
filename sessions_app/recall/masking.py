"""Takes credentials out of what is quoted from a message.

Looking for them costs a millisecond a kilobyte, too much for every context. So the worker notes
which messages hold none, and only the others are read again here.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from uuid import UUID

from memories.errors import Unreadable
from memories.models import Channel
from memories.text.credentials import credential_spans, masked
from sessions_app.models import Message
from sessions_app.recall.cut_passages import Span

# How far from a quote a credential's label, or its first mention, is looked for.
AROUND = 4000


def quotes(wanted: Sequence[tuple[Message, Span]]) -> Iterator[str]:
    """A long message is opened once, and each stretch of it is read for credentials once."""
    before = text_before(m for m, _ in wanted if m.holds_credential is not False)
    contents: dict[UUID, str] = {}
    found: dict[tuple[UUID, Span], list[tuple[int, int]]] = {}
    for message, (start, end) in wanted:
        pk = message.id
        if (content := contents.get(pk)) is None:
            content = contents[pk] = message.content
        if message.holds_credential is False:
            yield content[start:end]
            continue
        first = max(start // AROUND - 1, 0) * AROUND
        window = Span(first, (end // AROUND + 2) * AROUND)
        if (pk, window) not in found:
            found[pk, window] = credential_spans([before.get(pk, ""), window.of(content)])[1]
        shift = start - first
        inside = [
            (max(a - shift, 0), b - shift)
            for a, b in found[pk, window]
            if b > shift and a < end - first
        ]
        yield masked(content[start:end], inside)


def holds_credential(text: str, *, before: str) -> bool:
    return bool(credential_spans([before, text])[1])


def text_before(messages: Iterable[Message]) -> dict[UUID, str]:
    """The end of the message before each, which may have asked for a password."""
    by_channel: dict[Channel, dict[int, UUID]] = defaultdict(dict)
    for message in messages:
        by_channel[message.channel][message.position - 1] = message.pk
    texts = {}
    for channel, following in by_channel.items():
        earlier = channel.messages.filter(position__in=following)
        for message in earlier.only("channel", "position", "sealed_content"):
            with suppress(Unreadable):  # It is not this one that was asked for.
                texts[following[message.position]] = message.content[-AROUND:]
    return texts
