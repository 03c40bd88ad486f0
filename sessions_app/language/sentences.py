"""A message's sentences, each an exact substring of it, without the asides round them."""

import re

from memories.text.sentences import sentences as sentences

from .commands.grammar import LISTS
from .words import phrases, straighten

# Cutting "thanks" alone from "Thanks for the tips" would leave words that read as a statement.
_FOR_WHAT = r"(?: (?!(?:but|and|i|remember|forget)\b)[\w']+){1,8}"
_COURTESY = rf"(?:thanks|thank you|sorry) (?:for|to|about){_FOR_WHAT}"
_OPENING = re.compile(
    rf"(?:[\s,:;!—–*•-]|\d\. |<@\w+>|@[\w.-]++(?! is )|{_COURTESY}|(?:no|yes)(?= s?he\b)"
    rf"|{phrases(LISTS['opening_aside'])}(?![-.]\w)|(?:no|yes|right|update|note)[,:])*+",
    re.I,
)
_CLOSING = re.compile(rf",? {phrases(LISTS['closing_aside'])}(?=[.!]?$)", re.I)


def trim(sentence: str) -> str:
    """The sentence without mentions, greetings and asides at its ends."""
    opening = _OPENING.match(straighten(sentence))
    sentence = sentence[opening.end() if opening else 0 :].strip()
    closing = _CLOSING.search(sentence)
    return sentence[: closing.start()] if closing else sentence
