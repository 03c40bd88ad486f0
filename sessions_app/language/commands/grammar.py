"""A small grammar over words, in which every command is written.

A table is a string of phrases, parted by commas. In a phrase, `a|b` is either word, `a?` may be
left out, `_` is any word, and `<own>` is any phrase of that list in phrases.toml. Contractions are
written out, and `~` is a comma, dash or bracket.
"""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from ..words import IDEOGRAPHS, straighten, words

LISTS = tomllib.loads((Path(__file__).parents[1] / "phrases.toml").read_text("utf-8"))
_TOKEN = re.compile(
    rf"[{IDEOGRAPHS}]|[#@$€£]?\w+(?:(?:://|[./:@+'-]|,(?=\d))\w+)*[+#%]*|(?<= )-+(?= )|\S"
)
_MARKS = dict.fromkeys([*",;—–()，", "-", "--"], ("~",)) | {"：": (":",), "u": ("you",)}
# The words and the lists that may fill a place in a phrase, and whether it may be left out.
Slot = tuple[set[str], list[str], bool]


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
        start, end = (self.spans[0][0], self.spans[-1][1]) if self.words else (0, 0)
        text = self.source[start:end]
        is_open = text.count("(") > text.count(")") and self.source.startswith(")", end)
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
        first_words = _by_first_word(table)
        for at, word in enumerate(self.words):
            if word in first_words and (end := max(self._ends(table, at), default=0)):
                yield self[:at], self[at:end], self[end:]

    def partition(self, table: str) -> tuple["Said", "Said", "Said"]:
        return next(self.cuts(table), (self, self[:0], self[:0]))

    def without(self, opening: str = "", closing: str = "") -> "Said":
        for _ in range(16):  # More such phrases than anybody types.
            rest = self[self.opens(opening) :]
            self, before = rest[: len(rest) - (rest.closes(closing) if closing else 0)], self
            if len(self) == len(before):
                break
        return self

    def _ends(self, table: str, at: int) -> Iterator[int]:
        size = len(self.words)
        for phrase in _by_first_word(table).get(self.words[at], ()) if at < size else ():
            places = {at}
            for options, lists, optional in phrase:
                fit = {p + 1 for p in places if p < size and options & {self.words[p], "_"}}
                fit.update(end for each in lists for p in places for end in self._ends(each, p))
                if not (places := fit | places if optional else fit):
                    break
            yield from places


@lru_cache(maxsize=4096)
def _spell(token: str) -> tuple[str, ...]:
    return _MARKS.get(token) or tuple(words(token)) or (token,)


def _slot(written: str) -> Slot:
    is_optional = written.endswith("?") and not written.endswith("|?")
    lists = [LISTS[name] for name in re.findall(r"<(\w+)>", written)]
    return set(written[: -1 if is_optional else None].split("|")), lists, is_optional


@cache
def _by_first_word(table: str) -> dict[str, list[list[Slot]]]:
    index: dict[str, list[list[Slot]]] = {}
    for entry in table.split(","):
        phrase = list(map(_slot, entry.split()))
        needed = next((at for at, (*_, optional) in enumerate(phrase) if not optional), 0)
        opening = [own.union(*map(_by_first_word, lists)) for own, lists, _ in phrase[: needed + 1]]
        for word in set().union(*opening):
            index.setdefault(word, []).append(phrase)
    return index
