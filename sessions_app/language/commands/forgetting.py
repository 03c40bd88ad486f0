"""Commands such as "Forget where I live", "Forget everything" and "Undo that"."""

from dataclasses import replace

from ..gates import is_question
from ..kinds import is_order
from .command import FROM_MEMORY, NAMES_MEMORY, Command
from .facts import verb_at
from .grammar import Said
from .lookalikes import concerns_work_in_hand, is_title

_NOT_KEEP = "<do_not> remember|keep|store|save|retain, stop storing|keeping|saving"
_EVERYTHING = """all? of? <all>|<memory> that? you|i? have? ever? <known>|told|said? you?
    about|of|on? me?"""


def read_forget(said: Said, following: str, *, moves_on: bool) -> list[Command]:
    """`moves_on` says that the sentence goes on to ask for something else."""
    if said.equals("<undo>"):
        return [Command("undo")]
    excepts = "~? <except>|but keep?" if said.has("everything|anything|all") else "~? <except>"
    left, _, spared = said.partition(excepts)
    if spared and not spared.opens("it|going|things|just|only|now|yet|really"):
        # "Forget Docker, keep the setup simple" may only turn away from it.
        is_own = left.has("<own>|where")
        found = [c for c in _read(left, following, moves_on) if c.target or c.action != "forget"]
        return [replace(c, spared=spared.text, certain=c.certain and is_own) for c in found]
    said = said.without(closing="~ please? forget|delete|erase|remove it|that|this")
    return _read(said, following, moves_on)


def _read(said: Said, following: str, moves_on: bool) -> list[Command]:
    verb = said[: said.opens(f"<forget>|<erase>, {_NOT_KEEP}")]
    whole = said if said.equals("forget all") else said[len(verb) :].without(":")
    target, joint, reason = whole.partition("<reason>")
    target = target.without("forget", "<thanks>|anymore|completely|permanently|too, for good")
    from_memory = target.closes(FROM_MEMORY)
    target = target[: len(target) - from_memory]
    is_named = bool(from_memory or target.opens(NAMES_MEMORY) or target.closes("preference"))
    is_named |= target.equals("all? of? <memory>") and target.has("memory|memories")
    is_brief = whole.has("<for_one_turn>|<hearsay>") or whole.closes("for this")
    if not verb or not target or (is_brief and not from_memory):
        return []
    mistaken = reason.has("<untrue>") or Said.of(following).has("<untrue>")
    if target.equals("that|this|<just_said>") or (from_memory and target.equals("it")):
        is_meant = from_memory or verb.equals("<forget>") or target.has("i")
        certain = bool(from_memory) or not (reason or moves_on or following or target[1:])
        return [Command("forget", certain=certain or mistaken)] if is_meant else []
    if target.equals(_EVERYTHING) and (is_named or verb.equals("<forget>")):
        return [] if moves_on else [Command("forget_all")]
    is_own = target.opens("<own>|that|where|what") > 0
    if not verb.equals("<forget>") and not is_named:
        # "Delete my address" may be about memory, and "Delete my branch" is work.
        stated = verb.equals(_NOT_KEEP) and target.opens("that <own>") > 0
        stated |= verb.has("you") and verb.has("remember") and is_own and target.has("<own>")
        may_be = target.opens("my, everything|anything about") and not verb.has("take|drop|reset")
        return [Command("forget", target=target.text, certain=stated)] if stated or may_be else []
    is_aside = not is_named and (moves_on or reason.opens("will") or _waves_aside(target, is_own))
    if is_aside or target.opens("<just_said> ~|and"):
        return []
    # "Forget Paris. What about Rome?" turns away, and "Forget password link is broken" reports.
    turns_away = len(target) <= 2 and (is_question(following) or is_order(following))
    is_bare = not target.opens("the|who|when|which|how|why|everything|anything")
    is_vague = (target.text.islower() and len(target) == 1) or verb_at(target) > 0
    is_loose = (
        turns_away or (is_bare and is_vague) or (joint.has("i|we") and reason.opens("am|are"))
    )
    certain = is_named or is_own or mistaken or not is_loose
    return [Command("forget", target=target.text, certain=certain, mistaken=mistaken)]


def _waves_aside(target: Said, is_own: bool) -> bool:
    """ "Forget the tests, just ship it" sets something aside, and erases nothing."""
    first, *_ = target.partition("~|and")
    orders = (r.opens("just, let us") or is_order(r.text) for *_, r in target.cuts("~|and"))
    if any(orders) or first.equals("<conversation>") or target.opens("it|them, me not"):
        return True
    is_plan = target.words[0].endswith("ing") and target[:2].has("being|to|out|there|it")
    is_idle = is_plan or (target.has("~") and not target.has("and"))
    return not is_own and (is_idle or is_title(target) or concerns_work_in_hand(target))
