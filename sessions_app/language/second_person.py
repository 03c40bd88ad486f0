"""Turn a person's words round, to say them back in a reply."""

import re

from .words import straighten

_SWAPS = {
    "i am": "you are",
    "i was": "you were",
    "i wasn't": "you weren't",
    "i'm": "you're",
    "im": "you're",
    "i've": "you've",
    "i'd": "you'd",
    "i'll": "you'll",
    "i": "you",
    "me": "you",
    "my": "your",
    "mine": "yours",
    "myself": "yourself",
    "we": "you",
    "we're": "you're",
    "we've": "you've",
    "us": "you",
    "our": "your",
    "ours": "yours",
    "you are": "I am",
    "you're": "I'm",
    "your": "my",
    "yourself": "myself",
}
_PRONOUN = "|".join(sorted([*_SWAPS, "you"], key=len, reverse=True)).replace("'", "['’]")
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
    if word.lower() == "you":
        before = found.string[max(0, found.start() - 8) : found.start()]
        return "me" if _TAKES_OBJECT.search(before) else "I"
    return _SWAPS.get(straighten(word).lower(), word)
