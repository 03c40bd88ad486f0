"""Commands such as "Forget where I live" and "Forget everything"."""

import re

from ..words import phrases, straighten
from .command import FROM_MEMORY, KNOWN, MEMORY, NAMES_MEMORY, Command, form, part

_FORGET = form(
    r"(?:forget|unlearn|stop remembering|oublie|vergiss|olvida)"
    r"(?: about)?[ :]+(?P<target>.+)"
)
_ERASE = form(r"(?:delete|remove|erase|clear|wipe|drop|reset) (?P<target>.+)")
_EVERYTHING = form(
    rf"(?:absolutely )?(?:everything|all|all of it|me|tout|alles|todo|(?:all (?:of )?)?{MEMORY}"
    rf"|what(?= you))(?: (?:that )?(?:you(?:'ve| have)?(?: {KNOWN})?|i(?:'ve| have)?(?: ever)?"
    r" (?:told you|said)))?(?: (?:about|of|on) me)?"
)
_CONFIRMS = form(
    phrases("yes, yep, yeah, confirm(?:ed)?, i confirm, i'm sure, i am sure")
    + r"\W{1,4}(?:please )?(?:forget|delete|erase|clear|wipe)"
)
_DISMISSAL = form(
    r"(?:it|that|this|them|all that|(?:that |what )?i (?:just )?(?:said|asked|mentioned)"
    r"(?: it| that| anything)?)(?:$|[,;]| [—–-]| (?:then|and|for now|lol)\b)"
    r"|.* for (?:now|today|a (?:sec|second|moment|minute))\b"
)
_OWN = form(phrases("my, our, that, i, we, where, what"))
_AFTERTHOUGHT = form(r"(?:[,;]| ?[—–]| -) (?:it|that|i|we|they|because)\b(?!'ll| will).*")


def read_forget(said: str, message: str, *, moves_on: bool) -> Command | None:
    """`moves_on` says that the sentence goes on to ask for something else."""
    plain = straighten(said)
    found = _FORGET.fullmatch(plain) or _ERASE.fullmatch(plain)
    if not found:
        return None
    target, from_memory = FROM_MEMORY.subn("", part(plain, found, "target"))
    target = _AFTERTHOUGHT.sub("", target)
    if found.re is _ERASE and not (from_memory or NAMES_MEMORY.match(target)):
        # "Delete my address" may be about memory, and "Delete my branch" is work.
        is_own = re.match(r"(?:delete|remove|erase) my ", plain, re.I)
        return Command("forget", target=target, certain=False) if is_own else None
    if _EVERYTHING.fullmatch(target):
        return Command("forget_all", confirmed=bool(_CONFIRMS.search(straighten(message))))
    if plain.lower() in ("forget that", "forget this"):
        return Command("forget")
    # "Forget the tests, just ship it" waves something aside.
    moves_on = moves_on or bool(re.search(r",| and (?:just|let's)\b", target))
    moves_on = moves_on and not NAMES_MEMORY.match(target) and not _OWN.match(target)
    if (moves_on or _DISMISSAL.match(target)) and not from_memory:
        return None
    return Command("forget", target=target)
