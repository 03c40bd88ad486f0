"""Turn a person's words round, to say them back in a reply."""

import re

from .commands.grammar import LISTS
from .words import straighten

_SWAPS: dict[str, str] = LISTS["second_person"]
_PRONOUN = "|".join(sorted(_SWAPS, key=len, reverse=True)).replace("'", "['’]")
# Code, quotations, hosts and paths are left alone.
_TURNED = re.compile(
    rf"`[^`]*`|\"[^\"]*\"|(?<![\w./@#-])(?P<pronoun>{_PRONOUN})(?![\w/@'’-]|\.\w)", re.I
)
_TAKES_OBJECT = re.compile(r"\b(?:to|for|with|from|of|want|tell|ask|give|send|need|like) $", re.I)


def to_second_person(text: str) -> str:
    """ "I prefer tabs" becomes "you prefer tabs"."""
    return _TURNED.sub(_turn, text)


def _turn(found: re.Match[str]) -> str:
    word = found["pronoun"]
    if not word or word in ("US", "ME", "IM"):
        return found[0]
    before = found.string[max(0, found.start() - 8) : found.start()]
    is_object = word.lower() == "you" and _TAKES_OBJECT.search(before)
    return "me" if is_object else _SWAPS.get(straighten(word).lower(), word)
