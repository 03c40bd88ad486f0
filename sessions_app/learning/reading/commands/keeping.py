"""Requests not to keep something, such as "Off the record" and "Don't save that".

Each is about this message (`hush`), the one before (`unsay`), the next (`hush_next`) or the whole
chat (`hush_chat`, or `pause` from here on), until `resume`.
"""

import re

from ..kinds import is_order
from ..quoting import HIDDEN
from ..words import content, stems
from .command import COURTESY, DO_NOT, MEMORY, OWN, THANKS, Command, joined
from .grammar import Said

PRIVATE = re.compile(r"<private\b.*?(?:</private\s*>|\Z)", re.I | re.S)
_KEEP = "save|store|keep|remember|record|log|memorise|memorize|retain|note|learn|write|put|add"
_KEPT = "saved|stored|kept|remembered|recorded|logged|memorised|memorized|retained"
_CHAT = "chat|conversation|session|thread|channel|dm"
_SAID = "this|that|it|these|those last|next? one|bit|part|message|info|information|detail?"
_WHAT = f"""any? of? {_SAID}, the|my following|last|next|previous|above message|bit|part|thing?,
    what|anything|everything i|we am? just? about|going? to? said|say|tell|told|wrote|discuss you?
    next|here|now?, what follows, any|anything|everything? of|from|in? this|our whole? {_CHAT},
    anything else? here|today?, anything i|we say|discuss|tell you? in this {_CHAT}"""
_NOT_KEPT = f"should|must|is not to? be|get? {_KEPT}, is not for {MEMORY}, is not for saving"
_UNSEEN = (
    "off the record, off-the-record, just? between us, just? between you and me, in confidence"
)
_REFUSALS = f"""{joined(joined(DO_NOT, _KEEP), _WHAT)}, {joined(_WHAT, _NOT_KEPT)},
    {joined(joined("keep|leave", _WHAT), f"{_UNSEEN}, out of {MEMORY}, to yourself")},
    {joined(joined(_WHAT, "is|was|stays|are all|strictly?"), _UNSEEN)},
    {joined("i do not want", joined(_WHAT, f"to? be? {_KEPT}, in {MEMORY}"))},
    nothing|none of|from|in|i|we? say|said? in? this|that|here|our {_CHAT}? should|must|is|gets
    to? be? {_KEPT}, {_KEEP} nothing from|of|in this|our {_CHAT}, stop remembering|learning
    things|anything?, stop {_KEEP}|saving|recording|storing what i say, pause|disable your? memory,
    turn off your memory, turn your memory off"""
_IDIOMS = f"""strictly|totally? {_UNSEEN}, not for the record, not for {MEMORY}, let us go off the
    record, we are off the record, going off the record, incognito mode, go incognito,
    can|may i tell|say|ask|share you? something off the record"""
_RESUME = """we? are? back on the record, you? may? start remembering|saving again,
    you? may? remember|save things? again, resume|enable your? memory, turn your? memory back on"""
_TRAILING = f"""down|anywhere|though|either|please|ok|okay, to|in|into {MEMORY}, about me,
    for later|now, from now on, from here on"""
_BREAK = "~|:|.|!|but|and|so|because"
# Words that tell nothing, beside such a request.
_EMPTY = stems("""oops sorry wait hmm um no not should said say told tell mention private personal
    secret sensitive joke mean thanks thank hey hi way second thought can could pls plz now""")


def read_keeping(said: Said, before: str, after: str) -> Command | None:
    """`before` and `after` are the rest of the message."""
    if said.without(COURTESY, THANKS).equals(_RESUME):
        return Command("resume")
    for left, asked, right in said.cuts(f"{_REFUSALS}, {_IDIOMS}"):
        rest, opens = right.without(_TRAILING), not left.without(COURTESY) or left.closes(_BREAK)
        is_order_to_agent = asked.opens("do not") and not left[-2:].has("i|we|you|they|who|people")
        goes_on = rest.opens(OWN) and not asked.closes("that")
        if (opens or is_order_to_agent) and (not rest or rest.opens(_BREAK) or goes_on):
            around = Said.of(f"{before} {left.text}"), Said.of(f"{rest.text} {after}")
            return _about(said[len(left) : len(said) - len(rest)], *around)
    refuses_own = joined(DO_NOT, "store|save|record my, remember|store|save that i|my")
    is_hushed = any(not left[-1:].has("i|we|you|they") for left, *_ in said.cuts(refuses_own))
    return Command("hush") if is_hushed else None


def without_private(text: str) -> str:
    return PRIVATE.sub(lambda found: HIDDEN * (len(found[0]) - 1) + "\n", text)


def _about(asked: Said, before: Said, after: Said) -> Command | None:
    told, tells = (bool(set(content(_letters(part))) - _EMPTY) for part in (before, after))
    if asked.has("stop|pause|disable|turn|go|going|incognito|else|now, we are, here on"):
        return Command("pause")
    if asked.has(f"{_CHAT}|here|today, anything|everything i|we say") or asked.closes("anything"):
        return Command("hush_chat")
    # "Draft the email but don't save it" is about the work.
    is_bare = asked.opens("do not save|store|keep|log|write|put|add|record") and len(asked) <= 4
    is_task = is_order(before.text) or asked.equals("do not write|put|add|log it|that|this")
    if is_bare and is_task and not (before.has(OWN) or after.has(OWN) or asked.has("down")):
        return None
    if asked.has("next|following|follows|about|something"):
        return Command("hush" if tells else "hush_next")
    if told or after.opens(":") or not asked.has("that|it|those|last|previous|above|said|told|was"):
        return Command("hush" if told or tells else "hush_next", certain=not asked.has("this"))
    return Command("unsay", certain=not (tells and after.has(OWN)))


def _letters(said: Said) -> list[str]:
    return [word for word in said.words if word[0].isalnum() or word[0] == HIDDEN]
