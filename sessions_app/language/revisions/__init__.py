"""Whether a new statement replaces an old one, and how sure that is.

Only what is sure overwrites, and that needs the same subject and the same attribute. What merely
seems to replace is marked, which a person can undo. No rule goes by similarity.
"""

from dataclasses import replace
from functools import lru_cache

from ..claims import Claim, claims_in
from ..commands.grammar import Said
from ..sentences import trim
from ..words import ARTICLES, FILLERS, content, stems, words
from .endings import MENDED, displaces, ends, is_bare, mends, reverses, supplies
from .new_values import new_alternative, new_attribute, new_description, new_filler, new_value
from .verdict import HAS_ONE, Change, same_party

_PASSING = """today|tonight|tomorrow|atm, this week|weekend|morning|afternoon|evening|time|once,
    for|right now, at the moment, this|next monday|tuesday|wednesday|thursday|friday"""
_CORRECTS = "actually|typo|correction|oops, i meant, i was wrong, scratch that, my mistake|bad"
_ADDS = "a|our|my second, the second|other one, another one, got|have|adopted|bought another"
_ASKS_FOR_ANOTHER = "and the|your|his|her _, what|how about the|your _ _?, the|your other _"
# Each project has one of these.
_OF_A_PROJECT = stems("database db client customer repo stack framework branch server host budget")


def restates(new: str, old: str) -> bool:
    """True when the two differ only in punctuation, fillers or contractions."""
    return max(len(new), len(old)) <= 2000 and bool(_bare(new)) and _bare(new) == _bare(old)


def compare(new: str, old: str, *, is_over: bool = False, lead_in: str = "") -> Change:
    """`lead_in` is what was said just before: "sorry, I meant", or "we got a second one!"."""
    news = list(() if restates(new, old) else claims_in(new))
    if is_over and news and not any(claim.ended or claim.dropped for claim in news):
        news.append(replace(news[0], ended=True, changed=True, loose=True))
    amends, adds = _tone(lead_in)
    news = [replace(c, changed=c.changed or amends) for c in news if c.changed or not adds]
    return max((_compare(a, b) for a in news for b in claims_in(old)), default=Change.NONE)


def may_replace(text: str) -> bool:
    """A quick test, which spares "The button is small" a comparison with the notebook."""
    return any(
        any((c.changed, c.attribute, c.values, c.head in HAS_ONE, c.names and c.subject))
        or c.said.has(f"again, {MENDED}")
        for c in claims_in(text)
    )


def is_about_the_same(new: str, old: str) -> bool:
    """Whether the old one states one thing, about the same person or thing as the new."""
    pair = [claims[0] for claims in (claims_in(new), claims_in(old)) if claims]
    return len(pair) == 2 and not pair[1].loose and same_party(*pair)


def is_news(text: str) -> bool:
    return any(claim.changed for claim in claims_in(text))


def corrects(lead_in: str) -> bool:
    return _tone(lead_in)[0]


def sets_a_scene(before: str) -> bool:
    """Whether these words name something, which what follows may then be about."""
    return bool(content(words(trim(before))))


def is_of_a_channel(text: str) -> bool:
    """ "The database" may be another one in each channel, where "my manager" is not."""
    return any(
        claim.said.opens("the") or (claim.head in _OF_A_PROJECT and not claim.said.opens("my"))
        for claim in claims_in(text)[:1]
    )


def in_full(new: str, old: str) -> str:
    """ "Standup is at 9:45", of "9:45, not 9:15" and the memory. Any other text stays as it is."""
    for bare in filter(is_bare, claims_in(new)):
        for _, value, _ in Said.of(new).cuts(bare.tokens[-1]):
            for _, wrong, _ in Said.of(old).cuts("|".join(bare.dropped)):
                return old[: wrong.spans[0][0]] + value.text + old[wrong.spans[0][1] :]
    return new


@lru_cache(maxsize=64)
def _tone(lead_in: str) -> tuple[bool, bool]:
    said, asked = Said.of(lead_in), Said.of(lead_in.rpartition("?")[0])
    return said.has(_CORRECTS), said.has(_ADDS) or asked.closes(_ASKS_FOR_ANOTHER) > 0


@lru_cache(maxsize=2048)
def _bare(text: str) -> tuple[str, ...]:
    return tuple(word for word in words(trim(text)) if word not in FILLERS | ARTICLES)


def _compare(new: Claim, old: Claim) -> Change:
    is_passing = new.said.has(_PASSING) and not (new.ended or (new.attribute and new.changed))
    # "The address is 4 Quay Street" may be anybody's.
    is_anybodys = old.said.opens("my") and not (new.said.has("my|i|we|our|me") or new.changed)
    # "Stop using Python" is for the agent to do, whatever the person uses.
    is_for_the_agent = new.is_order and new.denied and not (old.is_order or "like" in old.gist)
    if is_passing or is_anybodys or is_for_the_agent or new.said.has("also|too|another|other"):
        return Change.NONE
    rules = [displaces, reverses, ends, mends, supplies]
    if not (new.denied or old.denied or new.ended or old.ended):
        rules += [new_attribute, new_value, new_description, new_alternative, new_filler]
    found = max(rule(new, old) for rule in rules)
    return min(found, Change.LIKELY) if new.loose or old.loose else found
