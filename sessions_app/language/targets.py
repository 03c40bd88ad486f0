"""Whether a stored text is what an update or a forget command means.

Forgetting cannot be undone. So the text must account for every word of the target, and the fit is
sure only if the target accounts for whom and what the text is about.
"""

from enum import IntEnum
from functools import lru_cache

from .commands.facts import COPULAS, verb_at
from .commands.grammar import Said
from .lexicon import DISLIKING, LIKING, RELATIVES, ROLES, TOOLS
from .values import NOUNS, shape_of
from .words import content, stem, stems

_LONGEST_TEXT = 2000
_EARLIER = "old|previous|former|earlier|prior|original|outdated|past version|versions? of?, used to"
_TOLD = "what|everything|anything|that? i have? ever? told|said|mentioned"
_EVERY = "everything|anything|all|whatever|info|information|details, what you|i"
# Words that point at a memory without saying which.
_POINTERS = stems("""memory fact note thing stuff info information detail part bit one regarding
    concerning what where when which who how said told tell mentioned saved stored remember know
    everything anything all whatever setting rule instruction entry ever much many got current""")
# What else a thing is called, when a text puts it in these words.
_ALSO_CALLED = {
    "live|lives|lived|living|based|moved|relocated in|to|at|on": "live home city town address",
    "home|city|town|address is": "live home location",
    "work|works|working|worked at|for, employer|company is": "work employer company job workplace",
    "work|works as, job|role|title is": "work job role title occupation profession",
    "name is, called|named, call me, go by": "name called nickname",
    "years old, age": "age old",
    "drive|drives a|an": "car",
    "vegan|vegetarian|pescatarian|keto": "diet",
    "dog|cat|puppy|rabbit": "pet",
    "son|daughter|sons|daughters|kid|kids|child|children": "kid child children",
    "earn|earns, get paid": "salary",
    "my number, phone|mobile|cell": "phone mobile cell",
}
_SYNONYMS = """allergy allergic, birthday born, response answer reply, manager boss, db database,
    schedule window, prod production, mom mum mother, dad father, salary earn wage income"""
SYNONYMS = [stems(row) for row in _SYNONYMS.split(",")]
_PEOPLE = RELATIVES | ROLES - stems("head lead owner director principal")
_GENERIC = stems("name call new number address url time date day")
_SAYS_MORE = "but|because|which|who|while|although|except|unless"


class Fit(IntEnum):
    NONE = 0
    LOOSE = 1
    SURE = 2


def fit(target: str, fact: str) -> Fit:
    wanted, known = wanted_by(target), named_by(fact)
    if not wanted or not wanted <= known:
        return Fit.NONE
    aim, said = Said.of(target[:_LONGEST_TEXT]), Said.of(fact[:_LONGEST_TEXT])
    named, verb = named_by(target) | wanted, verb_at(said)
    subject, stated = set(_stems(said[:verb])), set(_stems(said[verb:]))
    if is_anothers(target, fact):
        return Fit.NONE
    is_opposite = verb_at(aim.without("that")) and ("not" in known) != ("not" in named)
    if is_opposite:
        return Fit.LOOSE
    value = stated - _GENERIC
    if subject | stated <= named or (value and value <= wanted):
        return Fit.SURE
    named |= stems("son daughter") if aim.has("kids|children") else set()
    goes_on = any(verb_at(rest) for *_, rest in said[verb:].cuts("and|.|~")) or len(fact) > 300
    if goes_on or said.has(_SAYS_MORE) or (subject | stated) & _PEOPLE - named:
        return Fit.LOOSE
    if aim.has(f"preference|memory|fact|rule|instruction|thing|bit|part, {_EVERY}"):
        return Fit.SURE
    if aim.equals("the _") and not said[verb:].opens(COPULAS):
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
    if not aim.without(_TOLD).has("i|my|me") or aim.has("preference"):
        return False
    if {stem(left.words[-1]) for left, *_ in subject.cuts("'s") if left} - named - {"user"}:
        return True
    if wanted & _PEOPLE or any(
        wanted <= set(_stems(r[:3])) for *_, r in said[1:].cuts("is my|our")
    ):
        return False
    is_unnamed = not said.has("i|my|me|we|our|user") and wanted.isdisjoint(named_by(subject.text))
    return is_unnamed or bool(set(_stems(subject)) & _PEOPLE)


def is_personal(target: str) -> bool:
    return Said.of(target).has("i|my|me|we|our")


def means_all(target: str) -> bool:
    return Said.of(target).opens(f"the? {_EVERY}") > 0


def without_age(target: str) -> str:
    """ "My old address" as "my address"."""
    cuts = Said.of(target).cuts(_EARLIER)
    return next((f"{left.text} {right.text}" for left, _, right in cuts), target)


def separate(target: str) -> list[str]:
    """ "My dentist and my gym" as two targets."""
    for left, _, right in Said.of(target[:_LONGEST_TEXT]).cuts("~? and also?, ~"):
        if wanted_by(left.text) and wanted_by(right.text) and not left.has("~|and"):
            is_own = left.opens("my|our") and not right.opens("my|our|the|that|where|i")
            if is_own or right.opens("my|our|the|that|where|what|i"):
                return [left.text, *separate(f"my {right.text}" if is_own else right.text)]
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
        known |= stems(NOUNS.get(shape := shape_of(word), ""))
        if shape in ("host", "path", "channel") or "-" in word:
            known |= stems("".join(letter if letter.isalnum() else " " for letter in word))
    known |= stems(" ".join(names for table, names in _ALSO_CALLED.items() if said.has(table)))
    known |= (
        {"age"} if said.opens("i am") and "".join(said.words[2:]).strip(".").isdigit() else set()
    )
    known |= {word for row in SYNONYMS if row & known for word in row}
    known |= {kind for kind, members in TOOLS.items() if members & known}
    is_disliked = known & DISLIKING or {"like", "not"} <= known
    return frozenset(known | DISLIKING | {"not", "like"} if is_disliked else known)


def _stems(said: Said) -> list[str]:
    found = content([word for word in said.words if word[-1].isalnum() or len(word) > 1])
    return ["like" if word in LIKING else word for word in found if word not in ("now", "user")]
