"""Whether a stored text is what an update or a forget command means.

Forgetting cannot be undone. So the text must account for every word of the target, and the fit is
sure only if the target accounts for whom and what the text is about.
"""

from enum import IntEnum
from functools import lru_cache

from .commands.facts import verb_at
from .commands.grammar import LISTS, Said
from .lexicon import DISLIKING, LIKING, RELATIVES, ROLES, TOOLS, shape_of
from .words import content, stem, stems

_LONGEST_TEXT = 2000
_POINTERS, _GENERIC = stems(LISTS["pointers"]), stems(LISTS["generic"])
SYNONYMS = [stems(row) for row in LISTS["synonyms"].split(",")]
PEOPLE = RELATIVES | ROLES - stems("head lead owner director principal")


class Fit(IntEnum):
    NONE = 0
    LOOSE = 1
    SURE = 2


def fit(target: str, fact: str) -> Fit:
    wanted, known = wanted_by(target), named_by(fact)
    if not wanted or not wanted <= known or is_anothers(target, fact):
        return Fit.NONE
    aim, said = Said.of(target[:_LONGEST_TEXT]), Said.of(fact[:_LONGEST_TEXT])
    named, verb = named_by(target) | wanted, verb_at(said)
    subject, stated = set(_stems(said[:verb])), set(_stems(said[verb:]))
    if verb_at(aim.without("that")) and ("not" in known) != ("not" in named):
        return Fit.LOOSE  # It states the opposite.
    value = stated - _GENERIC
    if subject | stated <= named or (value and value <= wanted):
        return Fit.SURE
    named |= stems("son daughter") if aim.has("kids|children") else set()
    goes_on = any(verb_at(rest) for *_, rest in said[verb:].cuts("and|.|~")) or len(fact) > 300
    if goes_on or said.has("<says_more>") or (subject | stated) & PEOPLE - named:
        return Fit.LOOSE
    if aim.has("preference|memory|fact|rule|instruction|thing|bit|part|<every>"):
        return Fit.SURE
    if aim.equals("the _") and not said[verb:].opens("<copula>"):
        return Fit.LOOSE  # "The tests" may only mean "skip them".
    if subject:  # "My car" is not "my car insurance".
        return Fit.SURE if subject - named <= _GENERIC else Fit.LOOSE
    # What "I" do is named by the verb, or by most of what follows.
    head = named_by(said[: verb + 1 + 2 * said[verb:].opens("am|have")].text) | (known - stated)
    return Fit.SURE if wanted & head or 2 * len(wanted) >= len(stated - {"go"}) else Fit.LOOSE


def is_anothers(target: str, fact: str) -> bool:
    """ "My allergy" is not my son's, nor Dana's. But "Dana is my manager" is about mine."""
    aim, said = Said.of(target[:_LONGEST_TEXT]), Said.of(fact[:_LONGEST_TEXT])
    wanted, named, subject = wanted_by(target), named_by(target), said[: verb_at(said) or len(said)]
    if not aim.without("<told>").has("i|my|me") or aim.has("preference"):
        return False
    if {stem(left.words[-1]) for left, *_ in subject.cuts("'s") if left} - named - {"user"}:
        return True
    if wanted & PEOPLE or wanted <= set(_stems(said[1:].partition("is my|our")[2][:3])):
        return False
    is_unnamed = not said.has("i|my|me|we|our|user") and wanted.isdisjoint(named_by(subject.text))
    return is_unnamed or bool(set(_stems(subject)) & PEOPLE)


def is_personal(target: str) -> bool:
    return Said.of(target).has("i|my|me|we|our")


def means_all(target: str) -> bool:
    return Said.of(target).opens("the? <every>") > 0


def without_age(target: str) -> str:
    """ "My old address" as "my address"."""
    left, age, right = Said.of(target).partition("<earlier>")
    return f"{left.text} {right.text}" if age else target


def separate(target: str) -> list[str]:
    """ "My dentist and my gym" as two targets."""
    left, _, right = Said.of(target[:_LONGEST_TEXT]).partition("~? and also?, ~")
    is_whole = right.opens("my|our|the|that|where|what|i")
    if wanted_by(left.text) and wanted_by(right.text) and (is_whole or left.opens("my|our")):
        return [left.text, *separate(right.text if is_whole else f"my {right.text}")]
    return [target]


@lru_cache(maxsize=256)
def wanted_by(target: str) -> frozenset[str]:
    said = Said.of(target[:_LONGEST_TEXT])
    wanted = set(_stems(said)) - _POINTERS
    wanted = {"age" if word == "old" and said.has("how old") else word for word in wanted}
    return frozenset(wanted - {"like"} if len(wanted) > 1 and said.has("preference") else wanted)


@lru_cache(maxsize=2048)
def named_by(text: str) -> frozenset[str]:
    """Every word by which the text could be named."""
    said = Said.of(text[:_LONGEST_TEXT])
    known = set(_stems(said))
    for word in said.words:
        known |= stems(LISTS["nouns"].get(shape := shape_of(word), ""))
        if shape in ("host", "path", "channel") or "-" in word:
            known |= stems("".join(letter if letter.isalnum() else " " for letter in word))
    for table, names in LISTS["also_called"].items():
        known |= stems(names if said.has(table) else "")
    if said.equals("i am _ .?") and said.words[2].isdigit():
        known.add("age")
    known |= {word for row in SYNONYMS if row & known for word in row}
    known |= {kind for kind, members in TOOLS.items() if members & known}
    is_disliked = known & DISLIKING or {"like", "not"} <= known
    return frozenset(known | DISLIKING | {"not", "like"} if is_disliked else known)


def _stems(said: Said) -> list[str]:
    found = content([word for word in said.words if word[-1].isalnum() or len(word) > 1])
    return ["like" if word in LIKING else word for word in found if word not in ("now", "user")]
