"""Lasting facts and preferences in what a person says."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from itertools import islice
from typing import TYPE_CHECKING

from memories.text.credentials import find_credential

from .candidate import Candidate
from .claims import parse_claim
from .classifier import DOUBTFUL, SURE, lasting_odds
from .dates import resolve_dates
from .gates import (
    cannot_last,
    is_one_off,
    is_sarcastic,
    is_taken_back,
    opens_fiction,
    shares_the_question,
)
from .kinds import is_standing_order, kind_of
from .languages import foreign_kind, is_foreign
from .lexicon import PROPERTIES, ROLES
from .passing import is_passing
from .quoting import HIDDEN, hide_borrowed
from .sentences import clauses, sentences, trim
from .words import content

if TYPE_CHECKING:
    from memories.embedding.embedder import Embedder

# Nobody types more than this about themselves: a longer message is mostly a pasted document.
_MOST_CHARACTERS = 20_000
_MOST_CLAUSES = 60
_LONGEST_SENTENCE = 600
MOST_CANDIDATES = 12
# What is left of "Since I'm vegan, what can I order?" once the request is cut off.
_REASON = re.compile(r"^(?:since|as|because|given that|given) (?=(?:i|my|we|our)\b[^,]*$)", re.I)
# The classifier is swayed by how odd a name is, and an odd name lasts as well as any.
_NAMING = re.compile(
    r"(?i:(?:my|our)(?: [\w-]+){1,3}(?: is (?:called|named)|(?:['’]s)? (?:name|id|number) is)"
    r"|call me) (?:[A-Z][\w-]+|[\w-]*\d[\w-]{3,})(?: [A-Z]\w+)?[.!]?"
)


def read_statements(
    text: str, *, said_at: datetime, embedder: "Embedder | None" = None
) -> list[Candidate]:
    """One candidate for each independent, lasting statement in the person's own words."""
    said = _open_clauses(text)
    odds = {clause: 1.0 for clause in said if _is_sure(clause)}
    unsure = [c for c in said if c not in odds and not is_foreign(c) and not is_passing(c)]
    odds.update(zip(unsure, lasting_odds(unsure, embedder), strict=True))
    return [
        replace(_candidate(clause, said_at), doubt="" if odds[clause] >= SURE else "doubtful")
        for clause in said
        if odds.get(clause, 0) >= DOUBTFUL
    ][:MOST_CANDIDATES]


def read_changes(text: str, *, said_at: datetime) -> list[Candidate]:
    """Statements such as "The motto is Onwards", which matter if an old value is known.

    That the old one was worth keeping says more than the classifier can about the new one.
    """
    return [
        replace(_candidate(clause, said_at), only_revises=True)
        for clause in _open_clauses(text)
        if _may_revise(clause)
    ][:MOST_CANDIDATES]


def _may_revise(clause: str) -> bool:
    claim = parse_claim(clause)
    if not claim or is_one_off(clause):
        return False
    # Each one costs a comparison with the notebook, so "The button is small" is not put forward.
    subject = set(content(list(claim.subject)))
    gives_name = claim.names and (subject or claim.attribute)
    gives_value = gives_name or claim.values or subject & (PROPERTIES | ROLES)
    return claim.changed or (bool(gives_value) and not claim.denied and not is_passing(clause))


def _is_sure(clause: str) -> bool:
    return bool(foreign_kind(clause) or is_standing_order(clause) or _NAMING.fullmatch(clause))


def _candidate(clause: str, said_at: datetime) -> Candidate:
    return Candidate(resolve_dates(clause, said_at), kind_of(clause), evidence=clause)


def _open_clauses(text: str) -> list[str]:
    return list(dict.fromkeys(islice(_ungated(text), _MOST_CLAUSES)))


def _ungated(text: str) -> Iterator[str]:
    """The clauses that no gate rules out."""
    own = hide_borrowed(text[:_MOST_CHARACTERS])
    for start, end in sentences(own):
        sentence = own[start:end]
        cut_short = end == _MOST_CHARACTERS
        if cut_short or len(sentence) > _LONGEST_SENTENCE or find_credential(sentence):
            continue
        if is_sarcastic(sentence) or is_taken_back(own[end:]):
            continue
        sentence = trim(sentence)
        if opens_fiction(sentence):
            return
        for part in clauses(sentence):
            clause = _REASON.sub("", trim(part)).rstrip(",;:")
            idle = cannot_last(clause) or shares_the_question(clause, sentence)
            if len(clause) > 3 and HIDDEN not in clause and not idle:
                yield clause
