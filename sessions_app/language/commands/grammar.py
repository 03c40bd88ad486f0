"""A small grammar over words, in which every command is written.

A table is a string of phrases, parted by commas. In a phrase, `a|b` is either word, `a?` may be
left out, and `_` is any word. Contractions are written out, and `~` is a comma, dash or bracket.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

from ..words import IDEOGRAPHS, straighten, words

_TOKEN = re.compile(
    rf"[{IDEOGRAPHS}]|[#@$€£]?\w+(?:(?:://|[./:@+'-]|,(?=\d))\w+)*[+#%]*|(?<= )-+(?= )|\S"
)
_MARKS = dict.fromkeys([*",;—–()，", "-", "--"], ("~",)) | {"：": (":",), "u": ("you",)}
Phrase = list[tuple[set[str], bool]]


@dataclass(frozen=True)
class Said:
    """A run of words, each with its place in what was typed."""

    source: str
    words: tuple[str, ...]
    spans: tuple[tuple[int, int], ...]

    @classmethod
    def of(cls, text: str) -> "Said":
        found = [(w, t.span()) for t in _TOKEN.finditer(straighten(text)) for w in _spell(t[0])]
        return cls(text, tuple(word for word, _ in found), tuple(span for _, span in found))

    @property
    def text(self) -> str:
        text = self.source[self.spans[0][0] : self.spans[-1][1]] if self.words else ""
        is_open = text.count("(") > text.count(")") and self.source.startswith(
            ")", self.spans[-1][1]
        )
        return f"{text})" if is_open else text

    def __len__(self) -> int:
        return len(self.words)

    def __getitem__(self, part: slice) -> "Said":
        return Said(self.source, self.words[part], self.spans[part])

    def opens(self, table: str) -> int:
        """How many of its first words are a phrase of the table."""
        return max(self._ends(table, 0), default=0)

    def closes(self, table: str) -> int:
        starts = range(max(len(self) - 12, 0), len(self))
        return next((len(self) - at for at in starts if len(self) in self._ends(table, at)), 0)

    def equals(self, table: str) -> bool:
        return len(self) in self._ends(table, 0)

    def has(self, table: str) -> bool:
        return any(self.cuts(table))

    def cuts(self, table: str) -> Iterator[tuple["Said", "Said", "Said"]]:
        """What stands before each phrase of the table, the phrase, and what follows."""
        for at in range(len(self)):
            if end := max(self._ends(table, at), default=0):
                yield self[:at], self[at:end], self[end:]

    def without(self, opening: str = "", closing: str = "") -> "Said":
        for _ in range(12):  # More courtesies than anybody types.
            rest = self[self.opens(opening) :]
            self, before = rest[: len(rest) - rest.closes(closing)], self
            if len(self) == len(before):
                break
        return self

    def _ends(self, table: str, at: int) -> Iterator[int]:
        for phrase in _by_first_word(table).get(self.words[at], ()) if at < len(self) else ():
            places = {at}
            for options, optional in phrase:
                fit = (p for p in places if p < len(self) and options & {self.words[p], "_"})
                places = {place + 1 for place in fit} | (places if optional else set())
            yield from places


@lru_cache(maxsize=4096)
def _spell(token: str) -> tuple[str, ...]:
    return _MARKS.get(token) or tuple(words(token)) or (token,)


@cache
def _by_first_word(table: str) -> dict[str, list[Phrase]]:
    index: dict[str, list[Phrase]] = {}
    for entry in table.split(","):
        phrase = [(set(slot.rstrip("?").split("|")), slot[-1] == "?") for slot in entry.split()]
        needed = next((at for at, (_, optional) in enumerate(phrase) if not optional), 0)
        for word in {word for options, _ in phrase[: needed + 1] for word in options}:
            index.setdefault(word, []).append(phrase)
    return index
