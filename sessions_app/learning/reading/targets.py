"""Which stored texts an update or a forget command means.

Forgetting cannot be undone, so every word of the target must be accounted for by the text.
"""

from collections.abc import Sequence
from functools import lru_cache

from .claims import parse_claim
from .lexicon import DISLIKING, LIKING, TASTE, TOOLS
from .revisions import restates
from .values import NOUNS, shape_of
from .words import NEGATIONS, content, stems, words

_LONGEST_TEXT = 2000
# Words that point at a memory without saying which.
_POINTERS = stems("""memory fact note thing stuff info information detail part bit one regarding
    concerning what where when which who how said told tell mentioned saved stored remember know
    everything anything all old earlier setting rule instruction entry ever much many""")
_PREFERENCE = stems("preference")
# What else an attribute is called.
_ATTRIBUTE_WORDS = {
    "home": stems("live home city town location address residence"),
    "employer": stems("work employer company job workplace"),
    "job": stems("work job role title occupation profession"),
    "name": stems("name called nickname"),
    "age": stems("age old"),
    "car": stems("car drive"),
}
_SYNONYMS = [
    stems(row)
    for row in (
        "allergy allergic",
        "birthday born",
        "response answer reply",
        "manager boss",
        "schedule window",
        "prod production",
        "mom mum mother",
        "dad father",
        "kid child children",
        "salary earn wage income",
        "phone mobile cell",
    )
]
_KINDS_OF = TOOLS | {"diet": stems("vegan vegetarian pescatarian keto"), "pet": stems("dog cat")}


def choose_target(target: str, texts: Sequence[str]) -> list[int]:
    """One index when the target is clear, several when it is ambiguous, none when missing."""
    if exact := [index for index, text in enumerate(texts) if restates(target, text)]:
        return exact
    tokens = words(target[:_LONGEST_TEXT])
    wanted = {_liking(word) for word in content(tokens)} - _POINTERS
    if len(wanted) > 1 and "preference" in tokens:
        wanted.discard("like")
    if "how" in tokens and "old" in tokens:
        wanted.add("age")
    if not wanted:
        return []
    matches = [
        index for index, text in enumerate(texts) if wanted <= _answers_to(text[:_LONGEST_TEXT])
    ]
    # "My name" is not "my sister's name", although that holds both words.
    if {"i", "my"}.intersection(tokens) and any(wanted <= w for w in _ATTRIBUTE_WORDS.values()):
        own = [index for index in matches if _whose(texts[index]) == frozenset()]
        return own or [index for index in matches if not _whose(texts[index])]
    return matches


def is_offhand(target: str, text: str) -> bool:
    """True for "the tests" and "The tests run on Buildkite": that may only mean "skip them"."""
    tokens, claim = words(target), parse_claim(text)
    is_subject = claim is not None and content(list(claim.subject)) == content(tokens)
    return len(tokens) == 2 and tokens[0] == "the" and not is_subject


@lru_cache(maxsize=2048)
def _answers_to(text: str) -> frozenset[str]:
    """Every word by which the text could be named."""
    tokens = words(text)
    known = set(content(tokens))
    for token in tokens:
        if shape := shape_of(token):
            known |= stems(NOUNS[shape])
        if shape in ("host", "path", "channel") or "-" in token:
            known |= stems("".join(c if c.isalnum() else " " for c in token))
    if (claim := parse_claim(text)) and claim.attribute:
        known |= _ATTRIBUTE_WORDS[claim.attribute[1]]
    known |= {word for row in _SYNONYMS if row & known for word in row}
    known |= {kind for kind, members in _KINDS_OF.items() if members & known}
    if known & DISLIKING or (known & TASTE and known & NEGATIONS):
        known |= DISLIKING | {"not", "like"}
    return frozenset(known | set(map(_liking, known)))


def _liking(word: str) -> str:
    return "like" if word in LIKING or word in _PREFERENCE else word


def _whose(text: str) -> frozenset[str] | None:
    """Whose attribute the text gives: empty for the speaker's, None if it gives none."""
    claim = parse_claim(text)
    return claim.attribute[0] if claim and claim.attribute else None
