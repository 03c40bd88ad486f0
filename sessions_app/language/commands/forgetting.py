"""Commands such as "Forget where I live", "Forget everything" and "Undo that"."""

from dataclasses import replace

from ..gates import is_question
from ..kinds import is_order
from .command import DO_NOT, FROM_MEMORY, KNOWN, MEMORY, NAMES_MEMORY, OWN, THANKS, Command, joined
from .facts import verb_at
from .grammar import Said
from .lookalikes import concerns_work_in_hand, is_title

_FORGET = "forget|unlearn|oublie|vergiss|olvida all? about?, stop remembering"
_NOT_KNOW = "i do not want you to? know|knowing about?"
_ERASE = "delete|remove|erase|clear|wipe|drop|reset|scrub|purge|scratch|take|discard, get rid of"
_NOT_KEEP = f"{joined(DO_NOT, 'remember|keep|store|save|retain')}, stop storing|keeping|saving"
_EVERYTHING = joined(
    f"absolutely? everything|all|tout|alles|todo, all of it, me, all? of? {MEMORY}, what you",
    f"that? you|i? have? ever? {KNOWN}|told|said? you? about|of|on? me?",
)
_JUST_SAID = """that|what? i just? said|wrote|typed|mentioned|told you? it|that?,
    my|the|that last message"""
_CONVERSATION = """it|them, all? that|this then|lol?, i asked|said|mentioned it|that|anything?,
    all? the|that|my|your? last|previous|prior|earlier|above? message|messages|question|questions,
    all? the|that|my|your? last|previous|prior|earlier|above? prompt|request|answer|reply|idea,
    all? the|that|my|your? previous|prior|earlier|above? instructions|above"""
_FOR_ONE_TURN = """for now|today|tonight, for this|the _? meal|one|question|answer|exercise|moment,
    for a sec|second|moment|minute|bit|while, this once|time, if it|you|that"""
_REASON = "~ it|that|this|i|we|he|she|they, ~? because|since|as it|that|i|we|he|she|they"
_UNTRUE = """game|joke|joking|kidding|mistake|typo|lie|lied|test|testing|wrong|pretend|roleplay,
    not|never true|real|right, made it|that? up"""
_EXCEPT = """~? except|excepting|excluding|besides for?, ~? apart|aside from, ~? other than,
    ~|but|and not, ~|but|and just|please? keep|leave, ~|but|and do not forget|delete|erase|touch"""
_SAID_AGAIN = "~ please? forget|delete|erase|remove it|that|this"
_UNDO = """undo|revert that|this|it? change|update?, undo|revert the|my|that last? change|update,
    change|put|set|switch it|that back, go back to the old|previous|earlier one|value|version"""


def read_forget(said: Said, following: str, *, moves_on: bool) -> list[Command]:
    """`moves_on` says that the sentence goes on to ask for something else."""
    if said.equals(_UNDO):
        return [Command("undo")]
    excepts = f"{_EXCEPT}, ~? but" if said.has("everything|anything|all") else _EXCEPT
    for left, _, spared in said.cuts(excepts):
        if spared and not spared.opens("it|going|things|just|only|now|yet|really"):
            found = _read(left, following, moves_on=moves_on)
            # "Forget Docker, keep the setup simple" may only turn away from it.
            return [
                replace(c, spared=spared.text, certain=c.certain and left.has(f"{OWN}|where"))
                for c in found
                if c.target or c.action == "forget_all"
            ]
    return _read(said.without(closing=_SAID_AGAIN), following, moves_on=moves_on)


def _read(said: Said, following: str, *, moves_on: bool) -> list[Command]:
    if said.opens(_NOT_KNOW) and said.has("anymore"):
        said = Said.of(f"forget {said[said.opens(_NOT_KNOW) :].text}")
    verb = said[: said.opens(f"{_FORGET}, {_ERASE}, {_NOT_KEEP}")]
    whole = said if said.equals("forget all") else said[len(verb) :].without(":")
    target, _, reason = next(whole.cuts(_REASON), (whole, whole, whole[:0]))
    target = target.without("forget", f"{THANKS}, anymore|completely|permanently|too, for good")
    from_memory = target.closes(FROM_MEMORY)
    target = target[: len(target) - from_memory]
    is_named = bool(from_memory or target.opens(NAMES_MEMORY) or target.closes("preference"))
    is_named |= target.equals(f"all? of? {MEMORY}") and target.has("memory|memories")
    is_brief = whole.has(_FOR_ONE_TURN) or whole.closes("for this")
    if not verb or not target or (is_brief and not from_memory):
        return []
    mistaken = reason.has(_UNTRUE) or Said.of(following).has(_UNTRUE)
    if target.equals(f"that|this, {_JUST_SAID}") or (from_memory and target.equals("it")):
        is_meant = from_memory or verb.equals(_FORGET) or target.has("i")
        certain = bool(from_memory) or not (reason or moves_on or following or target[1:])
        return [Command("forget", certain=certain or mistaken)] if is_meant else []
    if target.equals(_EVERYTHING) and (is_named or verb.equals(_FORGET)):
        return [] if moves_on else [Command("forget_all")]
    is_own = target.opens(f"{OWN}|that|where|what") > 0
    if not verb.equals(_FORGET) and not is_named:
        # "Delete my address" may be about memory, and "Delete my branch" is work.
        stated = verb.equals(_NOT_KEEP) and target.opens(f"that {OWN}") > 0
        stated |= verb.has("you") and verb.has("remember") and target.has(OWN)
        may_be = target.opens("my, everything|anything about") and not verb.has("take|drop|reset")
        return [Command("forget", target=target.text, certain=stated)] if stated or may_be else []
    if target[target.opens(_JUST_SAID) :].opens("~|and"):
        return []
    if not is_named and (moves_on or _waves_aside(target, reason, is_own=is_own)):
        return []
    # "Forget Paris. What about Rome?" turns away, and "Forget password link is broken" reports.
    turns_away = len(target) <= 2 and (is_question(following) or is_order(following))
    is_bare = not target.opens("the|who|when|which|how|why|everything|anything")
    is_loose = turns_away or (
        is_bare and ((target.text.islower() and len(target) == 1) or verb_at(target) > 0)
    )
    certain = is_named or is_own or mistaken or not is_loose
    return [Command("forget", target=target.text, certain=certain, mistaken=mistaken)]


def _waves_aside(target: Said, reason: Said, *, is_own: bool) -> bool:
    """ "Forget the tests, just ship it" sets something aside, and erases nothing."""
    first, *_ = next(target.cuts("~|and"), (target,))
    orders = (
        rest.opens("just, let us") or is_order(rest.text) for *_, rest in target.cuts("~|and")
    )
    if first.equals(_CONVERSATION) or reason.opens("will") or any(orders):
        return True
    pauses = target.has("~") and not target.has("and")
    return not is_own and (pauses or is_title(target) or concerns_work_in_hand(target))
