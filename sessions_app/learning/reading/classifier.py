"""How likely a clause is to state something lasting."""

from collections.abc import Sequence

from .lexicon import CLASSES
from .values import shape_of
from .words import stem, words

DOUBTFUL, SURE = 0.5, 0.65
_LASTING = CLASSES["taste"] | CLASSES["abiding"] | CLASSES["health"] | CLASSES["property"]


def lasting_odds(clauses: Sequence[str], embedder: object = None) -> list[float]:
    return [
        float(any(stem(word) in _LASTING or shape_of(word) for word in words(clause)))
        for clause in clauses
    ]
