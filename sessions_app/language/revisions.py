"""Whether a new statement replaces an old one, and how sure that is.

A model decides. What only seems to replace is marked, which a person can undo. To overwrite, the
model must be sure from their words alone, and those may differ in one value only.
"""

from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache

from .claims import Claim, are_related, pair_features
from .classifier import Vector, common_stems, weigh_change
from .commands.facts import facts, items
from .commands.grammar import Said
from .gates import is_one_off
from .lexicon import LIGHT, TOPICS, shape_of
from .sentences import trim
from .targets import SYNONYMS
from .words import ARTICLES, FILLERS, stem, words

_LONGEST = 400
# The odds that make a change possible, and likely. Only brief news gets leeway, since long
# sentences on one subject share words by chance.
_OF_BRIEF_NEWS, _OF_OTHERS, _SURE = (0.35, 0.6), (0.7, 0.8), 0.65
_NEWS = {"now", "new", "shift", "over", "gone", "mended", "again", "off", "began"}


class Change(IntEnum):
    NONE = 0
    POSSIBLE = 1  # Likely, if no other memory fits better.
    LIKELY = 2
    SURE = 3


def restates(new: str, old: str) -> bool:
    """True when the two differ only in punctuation, fillers or contractions."""
    return max(len(new), len(old)) <= 2000 and bool(_bare(new)) and _bare(new) == _bare(old)


def compare(
    new: str, old: str, vectors: Sequence[Vector] = (), *, is_over: bool = False, lead_in: str = ""
) -> Change:
    """`lead_in` is what was said just before: "sorry, I meant", or "we got a second one!"."""
    amends, adds = tone_of(lead_in)
    only_adds = adds and not is_news(new, besides="now")  # "I also use Redis now"
    if max(len(new), len(old)) > _LONGEST or restates(new, old) or only_adds:
        return Change.NONE
    # What only its meaning or its setting shows is put into a word.
    hint = "" if is_news(new) else "stopped" if is_over else "now" if amends else ""
    said = _claim(f"{new.rstrip('.!')} {hint}")
    stated = _parts(old)
    # Who drops Jira still uses Slack, so a list is outdated only if each of its items is.
    found = max(min(_change(said, _claim(item), vectors) for item in each) for each in stated)
    if found < Change.SURE:
        return found
    is_sure = len(stated) == len(stated[0]) == len(_parts(new)) == 1 and hint != "stopped"
    return Change.SURE if is_sure else Change.LIKELY


def common_ground(new: str, old: str) -> set[str]:
    """The words and topics that they share."""
    said, stored = _claim(new), _claim(old)
    return (said.gist & stored.gist) | (said.topics.keys() & stored.topics.keys())


def is_news(text: str, besides: str = "") -> bool:
    """Whether it says that something has changed."""
    return bool(_NEWS & _claim(text).marks - {besides}) or Said.of(text).has("~ not")


def may_replace(text: str) -> bool:
    """A quick test, which spares "The button is small" a comparison with the notebook."""
    claim = _claim(text)
    has_value = any(sort == "name" or shape_of(key) for key, sort in claim.sorts.items())
    is_telling = bool(claim.marks or has_value or claim.topics)
    return is_news(text) or (is_telling and not is_one_off(text))


def is_about_the_same(new: str, old: str) -> bool:
    """Whether the old one states one thing, about the same person or thing as the new."""
    said, stored = _claim(new), _claim(old)
    is_apart = said.subject and stored.subject and said.gist.isdisjoint(stored.gist)
    return len(_parts(old)) == 1 and said.kin == stored.kin and not is_apart


def is_of_a_channel(text: str) -> bool:
    """ "The database" may be another one in each channel, where "my manager" is not."""
    said = Said.of(trim(text))
    return bool(said.opens("the") or (said[:4].has("<of_a_project> is") and not said.has("my")))


def cues(text: str) -> list[str]:
    """Other words for its topics. A search for "I moved to Lyon" must find "I live in Ghent"."""
    claim = _claim(text)
    rows = [row for row in SYNONYMS if row & claim.gist] + [TOPICS[name] for name in claim.topics]
    # The search stems them again, and would take the "s" of "nurs" for a plural.
    return sorted(cue if stem(cue) == cue else f"{cue}e" for cue in set().union(*rows))


def in_full(new: str, old: str) -> str:
    """ "Standup is at 9:45", of "9:45, not 9:15" and the memory. Any other text stays as it is."""
    for left, _, wrong in Said.of(trim(new)).without("typo|oops|~", ".|!").cuts("~? not"):
        if len(left) == len(wrong) == 1 and shape_of(left.words[0]) and shape_of(wrong.words[0]):
            for _, value, _ in Said.of(old).cuts(wrong.words[0]):
                return old[: value.spans[0][0]] + left.text + old[value.spans[0][1] :]
    return new


def _change(new: Claim, old: Claim, vectors: Sequence[Vector]) -> Change:
    cosine = float(vectors[0] @ vectors[1]) if vectors else 0
    # To lift a detailed order takes a wish or a rival value, and no mere remark on its subject.
    lifts = new.voice != "i" or "like" in new.sorts or any(map(new.topics.get, old.topics))
    is_remark = old.voice == "order" and len(old.gist) > 3 and not lifts
    if is_remark or not are_related(new, old, cosine):
        return Change.NONE
    odds = weigh_change(pair_features(new, old, 0), ())
    if odds["sure"] > _SURE and _swaps_a_value(new, old):
        return Change.SURE
    meant = weigh_change(pair_features(new, old, cosine), vectors) if vectors else odds
    changed = 1 - 0.7 * meant["beside"] - 0.3 * odds["beside"]  # A vector is swayed by the topic.
    is_brief = new.marks & _NEWS and len(new.gist) + len(old.gist) < 12
    return Change(sum(changed > least for least in (_OF_BRIEF_NEWS if is_brief else _OF_OTHERS)))


def _swaps_a_value(new: Claim, old: Claim) -> bool:
    """Whether all that differs is one value, for another of its sort, or that it is over.

    So "in a flat" does not overwrite "in Paris", nor "my size in ski boots" "my size".
    """
    gained, lost = new.beyond(old.sorts.keys()), old.beyond(new.sorts.keys() | new.implied)
    if gained and not lost and new.marks & {"shift", "denies"}:  # "Pecans, not walnuts"
        lost = old.beyond(LIGHT)[-1:]
    is_of_it = new.subject <= old.gist and old.subject <= new.gist | new.implied
    is_of_it |= gained == ["Name"] and Said.of(new.text).has("is my|our|the")  # "Tom is my boss"
    ends_a_part = "over" in new.marks and (gained or "denies" in new.marks)  # "I can't stop…"
    is_past = {("was", ""), ("were", ""), ("had", "")} & {*new.words} and not new.marks & _NEWS
    return gained == lost and len(gained) < 2 and is_of_it and not (ends_a_part or is_past)


@lru_cache(maxsize=2048)  # Each statement meets the same few hundred memories.
def _claim(text: str) -> Claim:
    return Claim(text[:_LONGEST], common_stems())


@lru_cache(maxsize=2048)
def _parts(text: str) -> list[list[str]]:
    """Each fact, or its items if it ends in a short list."""
    return [items(one) if Said.of(one).closes("and|or _ _? .?") else [one] for one in facts(text)]


@lru_cache(maxsize=64)
def tone_of(lead_in: str) -> tuple[bool, bool]:
    """Whether it leads to a correction, and whether to one more of the kind."""
    said, asked = Said.of(lead_in), Said.of(lead_in.rpartition("?")[0])
    adds = said.has("<adding_another>") or asked.closes("<asks_for_another>") > 0
    return said.has("<correcting>"), adds


@lru_cache(maxsize=2048)
def _bare(text: str) -> tuple[str, ...]:
    return tuple(word for word in words(trim(text)) if word not in FILLERS | ARTICLES)
