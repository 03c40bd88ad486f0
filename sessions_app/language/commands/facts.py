"""Cut a text into the things that it states, so that each can be kept or changed alone."""

from itertools import pairwise

from ..lexicon import PLAIN_VERBS
from ..sentences import sentences
from .grammar import Said

_LONGEST = 2000


def verb_at(said: Said) -> int:
    """Where its verb is, or 0. The subject is what comes before."""
    if said.opens("i|we _"):
        return 1
    found = [at for at in range(1, min(len(said), 8)) if said.words[at] in PLAIN_VERBS]
    found = [at for at in found if not said[:at].closes("my|our|the")]
    # In "my old work phone is", the first word that could be a verb is not.
    plain = len(said.partition("and|~|that")[0])
    copulas = [at for at in found if at <= plain and said[at:].opens("<copula>")]
    return next(iter(copulas + found), 0)


def parts_of(text: str, *, lists: bool = False) -> list[str]:
    return [part for fact in facts(text) for part in (items(fact) if lists else [fact])]


def facts(text: str) -> list[str]:
    """ "I live in Ghent and drive a Skoda" is two. "I like salt and vinegar" is one."""
    if len(text) > _LONGEST or "```" in text:
        return [text]
    found: list[str] = []
    for start, end in sentences(text):
        said = Said.of(text[start:end]).without(closing=".|~") if start else Said.of(text[:end])
        if found and (said.has("<leaning>") or not verb_at(said)):
            found[-1] = f"{found[-1].rstrip('.')}. {said.text}"
        else:
            found += _clauses(said)
    return [fact.rstrip(".") for fact in found] if len(found) > 1 else [text]


def items(fact: str) -> list[str]:
    """ "I'm allergic to nuts and eggs" as one statement for each."""
    said = Said.of(fact[:_LONGEST]).without(closing=".")
    verb, cuts = verb_at(said), list(said.cuts("~? and|or, ~"))
    if not verb or not cuts or len(cuts[0][0]) <= verb + 1 or not said.has("and|or"):
        return [fact]
    links = cuts[0][0].cuts("<preposition>|of|called|named")
    head = max([verb + 1, *(len(left) + 1 for left, *_ in links)])
    edges = [head, *(len(left) for left, _, _ in cuts), len(said)]
    listed = [said[a:b].without("~, and|or") for a, b in pairwise(edges)]
    each = [f"{said[:head].text} {item.text}" for item in listed if item]
    return each if each and not any(map(verb_at, listed)) else [fact]


def _clauses(said: Said) -> list[str]:
    for left, joint, right in said.cuts("~? and|plus also? that?, ~ that?"):
        verb, is_order = verb_at(left), left.opens("always|never|use|answer|reply|write|keep _")
        leans = left.has("<running_on>") or right.has("<leaning>") or "(" in joint.text
        if not (verb or is_order) or leans or len(right) < 2:
            continue
        # In "My kids are Tom and Ann is five" nothing is lost; "Tom and Ann are five" has no cut.
        is_alike = right.opens("i|we|my|our|the") or (verb == 1 and right[1:].opens("is"))
        is_whole = verb_at(right) and (joint.text != "," or is_alike)
        is_listed = joint.has("and") or (left.opens("i|we") and right.has("and"))
        if right.words[0] in PLAIN_VERBS and verb and is_listed and not left.has("not|never"):
            subject = "I" if left.opens("i") else left[:verb].text.removesuffix("'re")
            return [left.text, *_clauses(Said.of(f"{subject} {right.text}"))]
        if is_whole or (is_order and right.opens("always|never, do not")):
            return [left.text, *_clauses(right)]
    return [said.text]


def statement_in(target: str) -> str:
    """ "I smoke" of "the fact that I smoke", and nothing of "my address"."""
    said = Said.of(target).without("the fact, that, what i said, i told you")
    is_stated = verb_at(said) and not said.opens("what|where|who|when|how|everything")
    return said.text if is_stated else ""
