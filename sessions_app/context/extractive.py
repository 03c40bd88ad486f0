"""Summarises without a model, by keeping the sentences that say the most."""

import math
from collections.abc import Sequence

from memories.text.sentences import sentences
from memories.text.terms import terms

MOST_LINES = 12
LINE_CHARS = 200
# Only so much of a long message is read, since pasted logs say little about a conversation.
MESSAGE_CHARS = 2000


def summarise_by_extraction(summary: str, messages: Sequence[tuple[str, str]]) -> str:
    """Roll the messages, each an author and a text, into the summary so far."""
    lines = summary.splitlines()
    for author, text in messages:
        said = (text[start:end].strip() for start, end in sentences(text[:MESSAGE_CHARS]))
        lines += [f"{author}: {sentence[:LINE_CHARS]}" for sentence in said]

    # Take the line that adds the most new terms, again and again, so that repeats add nothing.
    unread = {
        at: set(terms(line[:40].split(": ", 1)[-1] + line[40:])) for at, line in enumerate(lines)
    }
    covered: set[str] = set()
    kept: list[int] = []

    def worth(index: int) -> float:
        new = unread[index] - covered
        specifics = sum(any(character.isdigit() for character in term) for term in new)
        asks = lines[index].endswith(("?", "？"))
        recency = 1 + 0.3 * index / len(lines)
        return math.sqrt(len(new) + specifics) * recency * (0.6 if asks else 1)

    while unread and len(kept) < MOST_LINES and worth(best := max(unread, key=worth)):
        covered |= unread.pop(best)
        kept.append(best)
    return "\n".join(lines[index] for index in sorted(kept))
