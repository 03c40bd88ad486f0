"""Finds words as they were typed, in any case and with or without accents. Nothing is stemmed."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from memories.errors import Invalid
from memories.limits import check_name
from memories.text.terms import plain

_WORD_OR_PHRASE = re.compile(r'["“]([^"“”]+)["”]|([^\s"“”]+)')
_ASCII = bytes(range(128))
# Up to about this many characters, replacing each in turn is quicker than `str.translate`.
FEW = 32
# Of an excerpt: what it shows before the first match, and in all.
BEFORE, LENGTH = 80, 360


class _PlainCharacters(dict[int, str]):
    def __missing__(self, code: int) -> str:
        self[code] = plain(chr(code)).lower()
        return self[code]


_PLAIN = _PlainCharacters()


def fold(text: str) -> str:
    """Character by character, and only where needed, since it is run over whole histories."""
    if text.isascii():
        return text.lower()
    encoded = text.encode()
    others = encoded.translate(None, delete=_ASCII).decode()
    if len(others) > len(text) // 2 or len(distinct := set(others)) > FEW:
        return text.translate(_PLAIN)
    folded = encoded.lower().decode()
    for character in distinct:
        folded = folded.replace(character, _PLAIN[ord(character)])
    return folded


@dataclass(frozen=True)
class Words:
    """Each may be part of a longer word. Several in quotation marks count as one."""

    wanted: tuple[str, ...]

    @classmethod
    def of(cls, query: str) -> "Words":
        check_name(query, field="q")
        found = (" ".join(fold(a or b).split()) for a, b in _WORD_OR_PHRASE.findall(query))
        if not (wanted := tuple(dict.fromkeys(filter(None, found)))):
            raise Invalid("Type a word to look for.", field="q")
        return cls(wanted)

    def are_in(self, text: str) -> bool:
        folded = fold(text)
        for word in self.wanted:
            if not (self._patterns[word].search(folded) if " " in word else word in folded):
                return False
        return True

    def share_a_line(self, text: str) -> bool:
        return self.are_in(text) and any(map(self.are_in, text.split("\n")))

    def lines_of(self, text: str) -> str:
        return "\n".join(filter(self.are_in, text.split("\n")))

    def other_lines_of(self, text: str) -> str:
        return "\n".join(line for line in text.split("\n") if not self.are_in(line))

    def excerpt(self, text: str) -> list[tuple[str, bool]]:
        """The stretch round the first match, in pieces, each with whether it is a match."""
        pattern = re.compile("|".join(each.pattern for each in self._patterns.values()))
        first = pattern.search(fold(text))
        at = _original_place(text, first.start()) if first else 0
        start = 0 if len(text) <= LENGTH else max(at - BEFORE, 0)
        shown = text[start : start + LENGTH]
        # Folding can change a length, so each character's end is counted in the folded text.
        folded = shown.lower() if shown.isascii() else [_PLAIN[ord(each)] for each in shown]
        ends = list(accumulate(map(len, folded)))
        pieces, done = [("…" * (start > 0), False)], 0
        for match in pattern.finditer("".join(folded)):
            left = max(bisect_right(ends, match.start()), done)
            right = bisect_left(ends, match.end()) + 1
            pieces += [(shown[done:left], False), (shown[left:right], True)]
            done = right
        pieces.append((shown[done:] + "…" * (start + LENGTH < len(text)), False))
        return [piece for piece in pieces if piece[0]]

    @cached_property
    def _patterns(self) -> dict[str, re.Pattern[str]]:
        """Longest first. Any white space may part the words of a phrase."""
        return {
            word: re.compile(r"\s+".join(map(re.escape, word.split())))
            for word in sorted(self.wanted, key=len, reverse=True)
        }


def strings_in(value: object) -> Iterable[str]:
    """The texts and numbers in a JSON value."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings_in(item)
    elif value is not None:
        yield str(value)


def _original_place(text: str, folded_place: int) -> int:
    if text.isascii():
        return folded_place
    return bisect_left(range(len(text)), folded_place, key=lambda at: len(fold(text[:at])))
