"""Cut a sentence, however it runs on, into clauses that each say one thing.

A table gives the joints at which a clause may end, and the `joint` model says at which it does.
"""

from collections.abc import Iterator, Set
from itertools import product
from typing import NamedTuple

from .classifier import common_stems, parts_at
from .commands.grammar import Said
from .features import role_of
from .lexicon import ORDERS, VERBS
from .sentences import trim

_LEANS = "it|them|they|one|ones|both|too|either|its|their"
_LONGEST = 120  # In words.


class Clause(NamedTuple):
    said: str  # An exact substring of the sentence.
    text: str  # As it would be put alone: "I drive a Skoda" for "and drive a Skoda".


def cut(sentence: str) -> list[Clause]:
    said = Said.of(sentence)[:_LONGEST]
    if reworded := _corrected(said.without(closing=".|!")):
        return [Clause(said.text, reworded)]
    found, start, subject = [], 0, ""
    for before, joint, right in joints(said):
        left = before[start:]
        if not trim(left.text) or _is_enclosed(said[: len(before) + 1], right):
            continue
        shared = _shared_subject(left, joint, right, subject)
        # What follows these has no subject of its own, or leans on what came before.
        goes_on = joint.equals("~? and") or joint.text == ")"
        is_tied = joint.closes("who") or (goes_on and _leans(left, right))
        is_tied = is_tied or (not joint and left.closes("that|which|what|when|where|if"))
        if shared or (not is_tied and parts_at(joint_features(left, joint, right, common_stems()))):
            found.append(_clause(left, subject))
            start, subject = len(said) - len(right), shared
            start -= bool(joint.closes("as|being") and right.opens("a|an"))
    return [clause for clause in [*found, _clause(said[start:], subject)] if clause.said]


def joints(said: Said) -> Iterator[tuple[Said, Said, Said]]:
    """What stands before each joint, its words if it has any, and what follows."""
    passed = 0
    for before, joint, right in said.cuts("<marked_joint>, <unmarked_joint>"):
        if joint.equals("<unmarked_joint>"):
            joint, right = joint[:0], said[len(before) :]
        if len(before) > passed and right.without(".|!|?"):
            passed = len(said) - len(right)
            yield before, joint, right


def joint_features(left: Said, joint: Said, right: Said, common: Set[str]) -> set[str]:
    left, head = Said.of(trim(left.text)), _head(right)
    kind = " ".join(joint.words)

    def role(word: str) -> str:
        return "verb" if word in VERBS else "order" if word in ORDERS else role_of(word, (), common)

    places = {"first": left.words[:2], "last": left.words[:-3:-1], "next": right.words[:3]}
    places["end"] = head.without(closing=".|!|?").words[::-1][:1]
    seen = {
        f"verbs {_has_verb(left)} {_has_verb(head[:7])} lengths {min(len(left), 4)}",
        f"head {min(len(head), 6)} asks {head.has('?')} {right.has('?')}",
        f"goes on {' '.join(right[len(head) :][:1].words)} after a mark {left.has('~')}",
        *(f"holds {word}" for word in head.words[:6]),
    }
    for (place, near), count in product(places.items(), (1, 2, 3)):
        seen |= {f"{place} {' '.join(form)}" for form in (near[:count], map(role, near[:count]))}
    across = f"across {' '.join(map(role, left.words[-1:] + right.words[:1]))}"
    return {f"joint {kind}", across, *seen, *(f"{kind}: {name}" for name in (across, *seen))}


def _head(said: Said) -> Said:
    return next((part for part, _, _ in said.cuts("<marked_joint>") if part), said)


def _leans(left: Said, right: Said) -> bool:
    """ "Ana is a vet and works weekends", "I love rye and I bake it weekly", "…and a canoe"."""
    is_item = right.equals("a|an _ _? .|!?") or left[-3:].has("between")
    points_back = left.opens("i|we") and right.opens("i|we") and _head(right).has(_LEANS)
    return bool(points_back) or _has_verb(right[:1]) or is_item


def _corrected(said: Said) -> str:
    """ "I'm allergic to eggs, not nuts", of "It's not nuts I'm allergic to, it's eggs"."""
    rest = said[said.opens("it is not, its not") or len(said) :]
    for denied, _, right in rest.cuts("~? it is, ~? its|but"):
        for wrong, _, _ in denied.cuts("that? i|we|my|our"):
            is_named = wrong and not wrong.opens("something|anything|what|like|because|that|often")
            if is_named and len(wrong) < 3 and 0 < len(right) < 4 and not right.has("i|we|is|?"):
                return f"{denied[len(wrong) :].without('that').text} {right.text}, not {wrong.text}"
    return ""


def _is_enclosed(before: Said, after: Said) -> bool:
    """In quotation marks, or in brackets that hold no clause or stand before a subject's verb."""
    if before.words.count('"') % 2:
        return True
    if before.text.count("(") <= before.text.count(")"):
        return False
    inside, _, rest = map(Said.of, after.source[after.spans[0][0] :].partition(")"))
    return _has_verb(rest[:1]) or not (_has_verb(inside) or inside.has("i|we"))


def _clause(said: Said, subject: str) -> Clause:
    said = Said.of(trim(said.without("~", "~|:, ~ .").text))
    is_described = said.opens("as|being a|an _") and not _has_verb(said[3:])
    if is_described or said.opens("as someone|somebody who|with"):  # "As a diabetic, what can I…"
        return Clause(said[1:].text, f"I am {said[1:].text}")
    opening = said.opens("<cause>")
    own = (said[opening:] if said[opening:].opens("i|my|we|our") else said).text
    return Clause(own, " ".join([subject, own.replace("who's ", "is ", 1)]) if subject else own)


def _shared_subject(left: Said, joint: Said, right: Said, subject: str) -> str:
    """ "I" for the second half of "I live in Ghent and drive a Skoda"."""
    if joint.closes("who") and _has_verb(right[:2]):
        owned = [left[len(before) :] for before, _, _ in left.cuts("my|our")]
        return owned[-1].text if owned and len(owned[-1]) < 5 else ""
    verb = right.without("strongly|really|only|always|never|usually|also|still").words[:1]
    if not (joint.has("and") and verb and verb[0] in VERBS and len(right) > 1):
        return ""
    subject = subject or ("I" if left.opens("i _ _") else "We" if left.opens("we _ _") else "")
    runs_on = left.has("<subordinating>") or _head(right).has(f"{_LEANS}, is|are")
    runs_on |= bool(right.opens("sold|got|had|went|took|made"))  # A tale goes on.
    return "" if runs_on or verb[0].endswith("s") else subject


def _has_verb(said: Said) -> bool:
    """A guess at whether it holds a finite verb."""
    return any(
        (word in VERBS or (len(word) > 5 and word.endswith("ed")))
        and not said[:place].closes("my|our|the|a|an|to|of|for")
        for place, word in enumerate(said.words)
    )
