"""Commands such as "Forget where I live" and "Forget everything"."""

import re

from ..gates import is_question
from ..kinds import is_order
from ..sentences import trim
from ..words import phrases, straighten, words
from .command import FROM_MEMORY, KNOWN, MEMORY, NAMES_MEMORY, Command, Surroundings, form, part
from .lookalikes import concerns_work_in_hand, is_mentioned, is_title

_FORGET = form(
    r"(?:forget|unlearn|stop remembering|oublie|vergiss|olvida"
    r"|(?:don'?t|do not)(?= remember that (?:i|my|we|our)\b) remember"
    r"|(?:i don'?t want you|you (?:don'?t|no longer) need) to remember)"
    r"(?: about)?[ :]+(?P<target>.+)"
)
_ERASE = form(
    phrases("delete, remove, erase, clear, wipe, drop, reset, scrub, purge, take, get rid of")
    + r" (?P<target>.+)"
)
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
)
_FOR_ONE_TURN = form(
    phrases("""for (?:now|today), for this(?! channel| room), for a (?:sec|second|moment|minute),
        this (?:once|time), (?<!is )tonight, if it""")
)
# What was said a moment ago is the conversation's, and no memory.
_CONVERSATION = form(
    r"(?:(?:all|the|that|my|your) ){0,2}(?:(?:last|previous|prior|earlier|above) )?"
    + phrases("messages?, questions?, prompt, request, answer, reply, instructions, idea, above")
    + r"(?:$|,| and )"
)
_OWN = form(phrases("my, our, that, i, we, where, what"))
_OPENS_A_TARGET = ("the", "who", "when", "which", "how", "why")
_AFTERTHOUGHT = form(r"(?:[,;]| ?[—–]| -) (?:it|that|i|we|he|she|they|because)\b(?!'ll| will).*")


def read_forget(said: str, around: Surroundings, *, moves_on: bool) -> Command | None:
    """`moves_on` says that the sentence goes on to ask for something else."""
    plain = straighten(said)
    found = _FORGET.fullmatch(plain) or _ERASE.fullmatch(plain)
    if not found:
        return None
    target, from_memory = FROM_MEMORY.subn("", part(plain, found, "target"))
    if _FOR_ONE_TURN.search(target) and not from_memory:
        return None
    target = _AFTERTHOUGHT.sub("", target).removesuffix(" anymore")
    if plain.lower().startswith("take") and not from_memory:
        return None
    if found.re is _ERASE and not (from_memory or NAMES_MEMORY.match(target)):
        # "Delete my address" may be about memory, and "Delete my branch" is work.
        is_own = re.match(r"(?:delete|remove|erase) my ", plain, re.I)
        return Command("forget", target=target, certain=False) if is_own else None
    if _EVERYTHING.fullmatch(target):
        return Command("forget_all", confirmed=bool(_CONFIRMS.search(straighten(around.message))))
    if plain.lower() in ("forget that", "forget this"):
        return Command("forget")
    if from_memory:
        return Command("forget", target=target)
    if _is_other_talk(target):
        return None
    if NAMES_MEMORY.match(target) or _OWN.match(target):
        return Command("forget", target=target)
    # "Forget the tests, just ship it" waves something aside.
    if moves_on or "," in target or _gives_an_order(target):
        return None
    # So may "Forget Paris. What about Rome?", and "Forget password link is broken" is a report.
    turns_away = len(target.split()) <= 2 and any(map(_asks_for_more, around.after[:1]))
    is_report = "is" in words(target) and words(target)[0] not in _OPENS_A_TARGET
    return Command("forget", target=target, certain=not (turns_away or is_report))


def _is_other_talk(target: str) -> bool:
    if _DISMISSAL.match(target) or _CONVERSATION.match(target):
        return True
    if _OWN.match(target) or NAMES_MEMORY.match(target):
        return False
    return is_mentioned(target) or is_title(target) or concerns_work_in_hand(target)


def _gives_an_order(target: str) -> bool:
    order = target.partition(" and ")[2]
    return order.startswith(("just ", "let's ")) or (" " in order and is_order(order))


def _asks_for_more(sentence: str) -> bool:
    said = trim(sentence)
    return is_question(said) or is_order(said) or said.lower().startswith(("just ", "let"))
