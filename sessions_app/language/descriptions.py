"""Whether "X is B" replaces "X is A". X must have only one, and B be the same sort as A."""

from itertools import takewhile

from .claims import Claim
from .lexicon import NATIONALITIES, PROPERTIES, RELATIVES, ROLES, describes
from .values import shape_of
from .words import ARTICLES, PREPOSITIONS, content, stems, table

_ONE_EACH = stems("wife husband spouse partner mother father")
# "My manager is kind" describes, where "my editor is vim" names.
_OFTEN_DESCRIBED = stems("manager boss lead owner client employer job office database")
_HAS_MANY = (RELATIVES - _ONE_EACH) | stems("hobby interest goal skill one another other")
_CHOSEN = stems("favorite preferred default")
_SHOUTED = table("ooo afk wfh tbd tbc down up back late broken amazing")
_PARTICLES = table("van von der den de del da di du la le al el bin ibn dos")


def new_description(new: Claim, old: Claim) -> bool:
    """ "My manager is Tom" after "My manager is Dana"."""
    subject, head = content(list(new.subject)), _head(new)
    if not head or head != _head(old) or set(subject) != set(content(list(old.subject))):
        return False
    said, stored = (claim.tokens[len(claim.subject) + 1 :] for claim in (new, old))
    value, old_value = set(content(list(said))), set(content(list(stored)))
    if not value or not old_value or value <= old_value or old_value <= value:
        return False
    if head in _HAS_MANY or {"also", "too"}.intersection(new.tokens):
        return False
    # "My manager is in Berlin" does not say who the manager is.
    links = {said[0], stored[0]}
    moved = "to" in links and links <= PREPOSITIONS
    if not (len(links) == 1 or links.isdisjoint(PREPOSITIONS) or moved):
        return False
    sort, old_sort = _sort_of(said, new), _sort_of(stored, old)
    if _CHOSEN.intersection(subject):  # "Swimming" names a sport, where "protected" names nothing.
        return "quality" not in sort or (said[-1].endswith("ing") and not new.changed)
    if "quality" in sort | old_sort:
        return False
    if head in ROLES and _is_uncapitalised_name(said, new):
        return old_sort == {"name"} or _is_uncapitalised_name(stored, old)
    if head in PROPERTIES and _identifies(sort) and _identifies(old_sort):
        return new.changed or said[0] not in ARTICLES - {"the"}
    if sort != old_sort or "plain" in sort:
        both_plain = sort == old_sort or not (new.names or old.names)
        return (
            len(said) == len(stored) == 1 and both_plain and head in PROPERTIES - _OFTEN_DESCRIBED
        )
    if sort == {"name"} and new.tokens[0] not in ("my", "our", "the") and not new.changed:
        return head in PROPERTIES | ROLES  # Dana can be in Berlin and in Marketing.
    # Numbers, times and values of several shapes are left to the rule for values.
    return len(sort) == 1 and sort != {"number"} and said[0] not in ARTICLES - {"the"}


def _head(claim: Claim) -> str:
    """ "owner", of both "the wiki owner" and "the owner of the wiki"."""
    nouns = content(list(takewhile(lambda word: word not in PREPOSITIONS, claim.subject)))
    return nouns[-1] if nouns else ""


def _sort_of(tokens: tuple[str, ...], claim: Claim) -> set[str]:
    return {_sort(word, claim) for word in tokens if content([word]) and word not in _PARTICLES}


def _sort(word: str, claim: Claim) -> str:
    if shape := shape_of(word):
        return shape
    if word in NATIONALITIES:
        return "nationality"
    if word in claim.names and word not in _SHOUTED:
        return "name"
    return "quality" if describes(word) else "plain"


def _identifies(sort: set[str]) -> bool:
    """An address, a postcode or a model: names, with or without numbers."""
    return "name" in sort and sort <= {"name", "number"}


def _is_uncapitalised_name(said: tuple[str, ...], claim: Claim) -> bool:
    """One word may as well be an adjective that no table has, unless it comes as news."""
    could_be = not claim.names and _sort_of(said, claim) == {"plain"}
    is_bare = len(content(list(said))) == len(said)
    return could_be and is_bare and (len(said) == 2 or (len(said) == 1 and claim.changed))
