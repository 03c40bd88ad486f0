"""A command, and what its readers share."""

import re
from dataclasses import dataclass

from ..words import phrases, straighten


@dataclass(frozen=True)
class Command:
    action: str  # "remember", "list", "update", "forget" or "forget_all"
    text: str = ""
    target: str = ""
    kind: str = "fact"
    channel_only: bool = False
    confirmed: bool = False
    certain: bool = True  # False when the sentence may just be a request for work.


@dataclass(frozen=True)
class Surroundings:
    message: str
    before: str
    after: list[str]
    rest: str  # What follows, as it was typed.
    borrows: bool  # The sentence itself holds a quotation.


def form(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.I | re.S)


_POLITE = phrases("""please, pls, plz, kindly, just, also, now, go ahead and, you can, make sure to,
    try to, do me a favou?r and, before i forget, do(?= remember| note| keep),
    (?:i'd appreciate it|it(?:'d| would) be (?:great|good|nice)) if you(?: could| would)?,
    yes, yep, confirm(?:ed)?, i confirm, i'm sure, i am sure,
    (?:can|could|would|will) (?:you|u), i(?: want| need| would like|'d like) you to""")
_COURTESY = form(rf"(?:{_POLITE}[ ,]*)*+")
MEMORY = r"(?:(?:(?:your|the|my) )?(?:memory|memories|notes)|your records)"
KNOWN = r"(?:remember(?:ed)?|know|recall|saved?|stored?|learn(?:ed|t)|noted)"
FROM_MEMORY = form(rf" (?:from|in|out of) {MEMORY}$")
NAMES_MEMORY = form(
    r"(?:all )?(?:of )?(?:(?:the|that|my|your) )?(?:(?:saved |stored )?(?:memory|memories|fact"
    r"|preference)(?: (?:about|of|that|on|for|regarding)\b|$)|.{1,60} preference$"
    rf"|(?:what|everything|anything) (?:you(?:'ve| have)? (?:{KNOWN}|have|got|about|on)"
    r"|i(?:'ve| have)? (?:ever )?(?:told|said|mentioned))\b)"
)


def without_courtesy(said: str) -> str:
    found = _COURTESY.match(straighten(said))
    return said[found.end() :] if found else said


def part(said: str, found: re.Match[str], group: str) -> str:
    """A group of a match on the straightened sentence, as the person typed it."""
    return said[slice(*found.span(group))].strip() if found[group] else ""
