"""Statements that end an old one: by denying it, giving it up, or telling that it is over."""

from ..claims import Claim
from ..lexicon import CLASSES, RELATIVES, ROLES, TOOLS
from ..values import shape_of
from ..words import stems
from .verdict import (
    DUTIES,
    HAS_ONE,
    HOW_OFTEN,
    LINKS,
    Change,
    known,
    name_stems,
    same_party,
    verdict,
)

_MANNER = stems("like use doing give add include put answer reply response")
MENDED = "fixed|repaired|mended|healed|recovered|resolved|reopened"
_AILING = CLASSES["trouble"] | stems("sick ill injured sprained closed leaking offline out")


def reverses(new: Claim, old: Claim) -> Change:
    """ "I no longer want charts" after "I want charts"."""
    idle = HOW_OFTEN | _MANNER if new.is_order else HOW_OFTEN
    said, stored = (set(claim.gist) - idle for claim in (new, old))
    is_same = (said and said == stored) or (new.attribute and new.attribute == old.attribute)
    lifts = new.is_order and new.changed and old.is_order and old.denied
    is_start = (new.ended or lifts) and len(new.gist) > 1 and old.gist[: len(new.gist)] == new.gist
    # "I didn't eat fish" and "I can't use Docker" tell of one occasion.
    tense = {"did", "was", "am", "can"}.intersection(new.tokens).difference(old.tokens)
    is_passing = (tense and not (new.changed or new.attribute)) or new.said.has("that|this")
    is_reversed = new.denied != old.denied and (is_same or is_start) and not is_passing
    return verdict(is_reversed, sure=is_same or not (lifts or old.said.has("and")))


def ends(new: Claim, old: Claim) -> Change:
    """ "We sold the van" after "We deliver by van", and "Olu left" after "My manager is Olu"."""
    if not new.ended or old.ended or old.denied:
        return Change.NONE
    # "I sold the house" ends neither liking house music nor selling houses.
    if {"like", "sell"}.intersection(old.gist) and not (new.is_order or new.denied):
        return Change.NONE
    gone, stated = (set(claim.gist) - HOW_OFTEN - _MANNER for claim in (new, old))
    gone -= {"old", "go", *new.values.get("date", ())}
    shared = gone & (known(old) | {f"{word}s" for word in stated})
    # "No coffee after six" and "no emojis in commits" only narrow it.
    narrows = {"time", "weekday"} & new.values.keys() - old.values.keys() or (
        new.is_order and gone - shared
    )
    # Who no longer takes diabetes tablets still has diabetes.
    if not shared or narrows or (new.denied and gone - shared and old.said.has("have|has")):
        return Change.NONE
    if new.vague:  # "Olu left" ends what he did, and "the sync is over" only today's.
        is_post = (DUTIES | ROLES | {"work"}).intersection(old.gist)
        is_habit = len(gone) > 1 and "time" not in old.values and gone.isdisjoint(RELATIVES)
        return verdict(gone == shared and (is_post or is_habit))
    if gone == shared and new.about:
        return Change.LIKELY
    is_named = shared <= name_stems(old) and not new.about
    is_most = 2 * len(shared) >= len(gone) and (len(shared) > 1 or is_named)
    fits = gone == shared or stated <= gone or is_most
    return verdict(fits and same_party(new, old))


def mends(new: Claim, old: Claim) -> Change:
    """ "The scanner works again" after "The scanner is broken"."""
    is_back = (new.changed or new.said.has("again")) and new.said.has(
        "works|working|better|fine|back|open|up|online"
    )
    is_well = (is_back or new.said.has(MENDED)) and not new.denied
    was_ailing = _AILING.intersection(old.gist) or (old.denied and "work" in old.gist)
    thing = set(old.gist) - _AILING - {"work"}
    return verdict(is_well and was_ailing and thing and thing <= set(new.gist) and not old.is_order)


def supplies(new: Claim, old: Claim) -> Change:
    """ "We bought a car" after "We don't have a car"."""
    lacked = old.denied and old.said[:-2].closes("have|own") and new.tokens[-2:] == old.tokens[-2:]
    gained = not new.denied and new.said[:-2].closes("bought|got|adopted")
    return verdict(lacked and gained and same_party(new, old))


def displaces(new: Claim, old: Claim) -> Change:
    """ "We switched from Vim to Zed" after "We use Vim"."""
    stated = set(old.gist)
    if not new.dropped or old.denied or old.ended or not new.dropped - LINKS <= stated:
        return Change.NONE
    rest, kept = stated - new.dropped, set(new.gist)
    if new.dropped.isdisjoint(stated) or new.dropped & old.about or rest >= kept:
        return Change.NONE
    if "like" in kept and not old.said.has("prefer|prefers|use|uses|want|wants|always"):
        return Change.NONE  # Who prefers tea to coffee may still like coffee.
    if is_bare(new):
        return Change.POSSIBLE
    in_use = old.said.has("use|uses|run|runs|hosted|on, have a|an") or not rest
    in_use |= old.head in HAS_ONE or old.head in TOOLS
    is_same = new.attribute and old.attribute and new.attribute[:2] == old.attribute[:2]
    is_about = (rest & kept or in_use or is_same) and same_party(new, old)
    return verdict(is_about, sure=rest - {"like", "use"} <= kept)


def is_bare(claim: Claim) -> bool:
    """ "9:45, not 9:15" names two values, and not what they are of."""
    values = [*claim.gist, *claim.dropped]
    return len(claim.gist) == len(claim.dropped) == 1 and all(map(shape_of, values))
