"""Lasting facts and preferences in what a person says."""

import re
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from typing import TYPE_CHECKING

from memories.credentials import find_credential

from .candidate import Candidate
from .classifier import DOUBTFUL, SURE, lasting_odds
from .dates import resolve_dates
from .gates import cannot_last, opens_fiction
from .kinds import is_standing_order, kind_of
from .languages import foreign_kind, is_foreign
from .passing import is_passing
from .quoting import HIDDEN, hide_borrowed
from .sentences import as_sentence, clauses, sentences, trim

if TYPE_CHECKING:
    from memories.recall.embedder import Embedder

# Nobody types more than this about themselves: a longer message is mostly a pasted document.
_MOST_CHARACTERS = 20_000
_MOST_CLAUSES = 60
_LONGEST_SENTENCE = 600
MOST_CANDIDATES = 12
# What is left of "Since I'm vegan, what can I order?" once the request is cut off.
_REASON = re.compile(r"^(?:since|as|because|given that|given) (?=(?:i|my|we|our)\b[^,]*$)", re.I)


def read_statements(
    text: str, *, said_at: datetime, embedder: "Embedder | None" = None
) -> list[Candidate]:
    """One candidate for each independent, lasting statement in the person's own words."""
    said = list(dict.fromkeys(islice(open_clauses(text), _MOST_CLAUSES)))
    candidates = []
    for clause, odds in zip(said, lasting_odds(said, embedder), strict=True):
        if foreign_kind(clause) or is_standing_order(clause):
            odds = 1.0
        elif is_foreign(clause) or is_passing(clause):
            continue
        if odds >= DOUBTFUL:
            candidates.append(
                Candidate(
                    text=resolve_dates(as_sentence(clause), said_at),
                    kind=kind_of(clause),
                    evidence=clause,
                    doubt="" if odds >= SURE else "doubtful",
                )
            )
    return candidates[:MOST_CANDIDATES]


def open_clauses(text: str) -> Iterator[str]:
    """The clauses that no gate rules out."""
    own = hide_borrowed(text[:_MOST_CHARACTERS])
    for start, end in sentences(own):
        sentence = own[start:end]
        cut_short = end == _MOST_CHARACTERS
        if cut_short or len(sentence) > _LONGEST_SENTENCE or find_credential(sentence):
            continue
        sentence = trim(sentence)
        if opens_fiction(sentence):
            return
        for part in clauses(sentence):
            clause = _REASON.sub("", trim(part))
            if len(clause) > 3 and HIDDEN not in clause and not cannot_last(clause):
                yield clause
