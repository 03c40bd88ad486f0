"""Whether a new statement replaces an old one, and how sure that is.

A model decides. What only seems to replace is marked, which a person can undo. To overwrite, the
model must be sure from their words alone, and those must be so near that little can be lost.
"""

from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache

from .claims import Claim, are_related, pair_features
from .classifier import Vector, common_stems, weigh_change
from .commands.facts import facts, items
from .commands.grammar import Said
from .gates import is_one_off
from .lexicon import TOPICS
from .sentences import trim
from .targets import SYNONYMS
from .values import shape_of
from .words import ARTICLES, FILLERS, stem, words

_LONGEST = 400
_POSSIBLE, _LIKELY, _SURE = 0.4, 0.65, 0.75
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
    if max(len(new), len(old)) > _LONGEST or restates(new, old) or (adds and not is_news(new)):
        return Change.NONE
    # What only its meaning or its setting shows is put into a word.
    hint = "" if is_news(new) else "stopped" if is_over else "now" if amends else ""
    said = _claim(f"{new.rstrip('.!')} {hint}")
    stated = _parts(old)
    # Who drops Jira still uses Slack, so a list is outdated only if each of its items is.
    found = max(min(_change(said, _claim(item), vectors) for item in each) for each in stated)
    if found < Change.SURE:
        return found
    is_one = len(stated) == len(stated[0]) == len(_parts(new)) == 1
    is_plain = hint != "stopped" and not Said.of(new).has("<qualifying>")
    return Change.SURE if is_one and is_plain else Change.LIKELY


def common_ground(new: str, old: str) -> set[str]:
    """The words and topics that they share."""
    said, stored = _claim(new), _claim(old)
    return (said.gist & stored.gist) | (said.topics.keys() & stored.topics.keys())


def is_news(text: str) -> bool:
    """Whether it says that something has changed."""
    return bool(_NEWS & _claim(text).marks) or Said.of(text).has("~ not")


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
    if not are_related(new, old, cosine):
        return Change.NONE
    odds = weigh_change(pair_features(new, old, 0), ())
    if odds["sure"] > _SURE and _loses_little(new, old):
        return Change.SURE
    meant = weigh_change(pair_features(new, old, cosine), vectors) if vectors else odds
    changed = 1 - 0.7 * meant["beside"] - 0.3 * odds["beside"]  # A vector is swayed by the topic.
    possible = _POSSIBLE if new.marks & _NEWS else _LIKELY  # A plain statement gets less leeway.
    return Change(sum(changed > least for least in (possible, _LIKELY)))


def _loses_little(new: Claim, old: Claim) -> bool:
    lost, gained = {key for key in old.gist - new.gist if not shape_of(key)}, new.gist - old.gist
    is_near = len(lost) <= (1 if "over" in new.marks else 2) and len(gained) <= 4
    # "Postgres 17 now" does not say whose, as "Acme is on Postgres 14" did.
    posts = {key for key, sort in old.sorts.items() if sort in ("role", "property")}
    is_named = new.kin == old.kin and (not old.subject or (old.subject | posts) & new.gist)
    # "My size in ski boots" is not "my size", and "in a flat" does not unsay "in Paris".
    is_qualified = not new.subject <= old.gist or ("'s", "") in set(new.words) - set(old.words)
    narrows = old.subject and old.subject <= new.subject and is_qualified
    is_vaguer = {"name", "date", "weekday"} & {*old.sorts.values()} - {*new.sorts.values()}
    drops_a_name = old.names and not new.names and not new.marks & {"over", "gone", "denies"}
    ends_a_part = "denies" in new.marks and ("over" in new.marks or ("now" in new.marks and gained))
    return bool(is_near and is_named and not (narrows or is_vaguer or drops_a_name or ends_a_part))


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
