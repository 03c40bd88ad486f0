"""Cuts a message into passages: whole sentences, about fifty words at a time.

A message stores one vector for each of its passages, and not where they lie. So any change to
where the cuts fall must raise `VERSION`, which has the worker embed every message again.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

VERSION = 1
# In bytes, which hold about as much meaning in one script as in another.
PASSAGE_BYTES = 300
# A sentence is kept whole up to this many characters.
LONGEST_SENTENCE = 420
# "Thanks!" alone would match nothing, so it stays with its neighbour.
SCRAP_CHARACTERS = 40

# It opens with one set of characters, which `re` finds four times faster than a look behind.
_BREAK = re.compile(
    r"[.!?…।؟。！？\n](?:(?<=[。！？\n])|(?<!\b[A-Z]\.)(?<!\b[DM]r\.)(?<!^\d\.)\s+)", re.M
)
_CLAUSE_ENDS = (", ", "; ", "，", "、", " ")


class Span(NamedTuple):
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]


def cut(text: str) -> list[Span]:
    """Spans in order, which together hold all of the text but the space between them."""
    passages: list[Span] = []
    size = 0
    for sentence in sentences(text):
        more = len(sentence.of(text).encode()) + 1
        scrap = min(size, more) < SCRAP_CHARACTERS and size <= PASSAGE_BYTES
        if passages and (size + more <= PASSAGE_BYTES or scrap):
            size += more + sentence.start - passages[-1].end - 1
            passages[-1] = Span(passages[-1].start, sentence.end)
        else:
            passages.append(sentence)
            size = more
    return passages


def sentences(text: str) -> Iterator[Span]:
    start = 0
    for gap in _BREAK.finditer(text):
        yield from _pieces(text, start, gap.start() + (gap[0] != "\n"))
        start = gap.end()
    yield from _pieces(text, start, len(text))


def _pieces(text: str, start: int, end: int) -> Iterator[Span]:
    """A sentence without the space round it, in several pieces if it is too long."""
    while start < end:
        stop = end if end - start <= LONGEST_SENTENCE else _clause_end(text, start)
        piece = text[start:stop]
        if words := piece.strip():
            first = start + len(piece) - len(piece.lstrip())
            yield Span(first, first + len(words))
        start = stop


def _clause_end(text: str, start: int) -> int:
    for mark in _CLAUSE_ENDS:
        if (at := text.rfind(mark, start + PASSAGE_BYTES // 2, start + PASSAGE_BYTES)) >= 0:
            return at + 1
    return start + PASSAGE_BYTES
