"""Tells whether a text gives a forgotten statement away.

It errs in two ways. Too little, and what a person had erased is shown again. Too much, and "I like
tea" takes the late tea supplier with it. So a text must state the fact, or repeat one of its
values, and in neither case be about somebody else.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from functools import lru_cache

from memories.text.clauses import Voice, read
from memories.text.comparing import Sentence
from memories.text.fingerprint import Fingerprint, Mark
from memories.text.tokens import plain, sentences, terms_in, tokens

# A line without end is read in stretches of so many words, which overlap by half.
STRETCH = 160


class Told(IntEnum):
    NOT = 0
    VALUE = 1  # "Is 71000 a lot?"
    STATED = 2  # "As you know, my yearly salary is 71000 euros."
    QUOTED = 3  # Term for term.


class Retellings:
    """The cost of a text grows with its length, and hardly with the number of fingerprints."""

    def __init__(
        self, known: Iterable[Fingerprint], *, mark: Mark = str, names: Sequence[str] = ()
    ) -> None:
        self._mark, self._names = lru_cache(maxsize=65_536)(mark), names
        self._anchors_in = lru_cache(maxsize=65_536)(self._find_anchors)
        # A batch of messages is read before the lock is taken, and asked about again under it.
        self.find = lru_cache(maxsize=1024)(self._find)
        distinct = list(dict.fromkeys(known))
        self.key_terms = {term for fingerprint in distinct for term in fingerprint.key_terms}
        shared = Counter(term for fingerprint in distinct for term in fingerprint.terms)
        # A sentence is read only if it has a term without which no fingerprint can match.
        self._anchored: defaultdict[str, list[Fingerprint]] = defaultdict(list)
        for fingerprint in distinct:
            for terms in (fingerprint.terms, *(value.terms for value in fingerprint.values)):
                self._anchored[min(reversed(terms), key=shared.__getitem__)].append(fingerprint)

    def told(self, text: str, voice: Voice = Voice.TO_PERSON) -> Told:
        return max(self.find(text, voice).values(), default=Told.NOT)

    def _find(self, text: str, voice: Voice = Voice.TO_PERSON) -> dict[Fingerprint, Told]:
        found: dict[Fingerprint, Told] = {}
        for chunks in self._stretches(text):
            anchors = {anchor for chunk in chunks for anchor in self._anchors_in(chunk)}
            if not anchors:
                continue
            sentence = Sentence(read(chunks, voice, self._names), self._mark)
            for fingerprint in {each for anchor in anchors for each in self._anchored[anchor]}:
                if told := _compare(fingerprint, sentence):
                    found[fingerprint] = max(told, found.get(fingerprint, told))
        return found

    def marks(self, text: str) -> set[str]:
        return set(map(self._mark, terms_in(text)))

    def _stretches(self, text: str) -> Iterator[list[str]]:
        for sentence in sentences(plain(text)) if self._anchored else ():
            chunks = sentence.split()
            for start in range(0, max(len(chunks) - STRETCH // 2, 1), STRETCH // 2):
                yield chunks[start : start + STRETCH]

    def _find_anchors(self, chunk: str) -> tuple[str, ...]:
        terms = {term for token in tokens(chunk) for term in (token.term, *token.parts) if term}
        return tuple(mark for mark in map(self._mark, terms) if mark in self._anchored)


def _compare(fingerprint: Fingerprint, sentence: Sentence) -> Told:
    if sentence.states(fingerprint):
        return Told.QUOTED if sentence.quotes(fingerprint) else Told.STATED
    return Told.VALUE if sentence.repeats_value(fingerprint) else Told.NOT
