"""Guards: forms of sentence that state nothing, whatever the model makes of their words."""

import re

from .classifier import frame_of
from .clauses import cut
from .commands.grammar import Said
from .sentences import sentences, trim
from .words import words

_CODE = re.compile(r"[{}]|==|=>|\w\(\)|&&|\|\||\w=\S| = ")
_QUOTED_CODE = re.compile(r"`[^`]*`|\w+://\S+")


def is_question(sentence: str) -> bool:
    said = Said.of(sentence[:200])
    asks = sentence.rstrip("!.) ").endswith(("?", "？", "吗", "ですか", "ますか"))
    opens = said.opens("<question>") and not said.opens("<only_seems_to_ask>, what i|we")
    return asks or bool(opens)


def is_one_off(sentence: str) -> bool:
    """True when the sentence is tied to the next or last few hours or days."""
    return Said.of(sentence).has("<the_moment>, <soon>")


def cannot_last(clause: str) -> bool:
    """True for questions, suppositions, hearsay, code and what holds only for the moment."""
    said = Said.of(clause)
    wonders = said.opens("what|which|who|whose|where|why|how") and not said[1:].opens("i|we|my|our")
    is_idle = is_question(clause) or wonders or _supposes(said) or said.has("<the_moment>")
    # "I'm at home today" passes, and "I signed the lease today" does not.
    is_for_today = said[:4].has("am|are|is") and said.has("<today>") and not said.has("<dating>")
    return bool(is_idle or is_for_today or _CODE.search(_QUOTED_CODE.sub("", clause)))


def states_nothing(evidence: str, message: str) -> bool:
    """True when these words are a pleasantry, or occur only in questions and suppositions."""
    quoted = " ".join(words(trim(evidence)))
    said = [c.said for start, end in sentences(message) for c in cut(trim(message[start:end]))]
    idle = [is_question(c) or _supposes(Said.of(c)) for c in said if quoted in " ".join(words(c))]
    return not quoted or (bool(idle) and all(idle))


def is_sarcastic(sentence: str) -> bool:
    """True only where the sentence flags it, as "Oh great, I love outages" does."""
    said = Said.of(sentence)
    return bool(said.opens("<sarcasm>") or said.closes("/ s .?")) or said.has("🙄|🙃")


def is_taken_back(following: str) -> bool:
    """True when what follows a sentence opens with "Just kidding" or "Actually no"."""
    said = Said.of(following[:40].strip().partition("\n")[0])
    length = said.opens("<retracting>, wait|actually ~? keep it")
    return bool(length) and (length == len(said) or bool(said[length:].opens("~|.|!")))


def opens_fiction(sentence: str) -> bool:
    """True for "Pretend you are my landlord": what follows is not about the real person."""
    said = Said.of(sentence[:240])
    is_plain = bool(said.without("let us, please, can|could you").opens("<staging>"))
    return is_plain or (said.has("<maybe_staging>") and frame_of(said.source) == "staging")


def _supposes(said: Said) -> bool:
    is_rule = said.opens("if possible, if i say|mention|write|ask|paste|send")
    return bool(said.opens("<supposing>") and not is_rule) or said.has("<unsure>")
