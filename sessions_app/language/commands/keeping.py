"""Requests not to keep something, such as "Off the record" and "Don't save that".

Each is about this message (`hush`), the one before (`unsay`), the next (`hush_next`) or the whole
chat: so far (`unsay_chat`), from here on until `resume` (`pause`), or both (`hush_chat`).
"""

import re
from dataclasses import replace

from ..kinds import is_order
from ..quoting import HIDDEN
from ..words import content, stems
from .command import COURTESY, DO_NOT, MEMORY, OWN, THANKS, Command, joined
from .grammar import Said

PRIVATE = re.compile(r"<private\b.*?(?:</private\s*>|\Z)", re.I | re.S)
_KEEP = "save|store|keep|remember|record|log|memorise|memorize|retain|note|learn|write|put|add"
_KEPT = "saved|stored|kept|remembered|recorded|logged|memorised|memorized|retained"
_KEEPING = "remembering|saving|storing|keeping|recording|memorising|memorizing"
_CHAT = "chat|conversation|session|thread|channel|dm"
_SAID = "this|that|it|these|those last|next? one|bit|part|message|info|information|detail?"
_WHAT = f"""any|all? of? {_SAID}, the|my following|last|next|previous|above message|bit|part|thing?,
    what|anything|everything i|we am? just? about|going? to? said|say|tell|told|wrote|discuss you?
    next|here|now?, what follows, any|anything|everything? of|from|in? this|our whole? {_CHAT},
    anything else? here|today?, anything i|we say|discuss|tell you? in this {_CHAT}"""
_NOT_KEPT = f"""should|must|is|does|need not need|have? to? be|get? {_KEPT}, is not for {MEMORY},
    is not for saving, should|must|does not go|belong in|into {MEMORY}"""
_UNSEEN = (
    "off the record, off-the-record, just? between us, just? between you and me, in confidence"
)
_APART = f"{_UNSEEN}, out of {MEMORY}, to yourself, private|confidential"
_KEEPS = f"""{_KEEP}, keep|make|take a|any record|note of, hold on to, hold onto,
    save|store|remember|record or|nor _, _ or|nor save|store|remember|record"""
_REFUSALS = f"""{joined(joined(DO_NOT, _KEEPS), _WHAT)}, forget this|our whole|entire? {_CHAT},
    i do|did not want you {_KEEPING} this|that|it, without {_KEEPING} any? of? this|that|it,
    i did not want|mean for? you to save|store|keep|remember|record this|that|it,
    i would? rather|prefer it? that|if? this|that|it is|was|were|did? not be|get? {_KEPT},
    i would? rather|prefer not to? have this|that|it {_KEPT},
    this|that|it is not something you? need|have|should? to? {_KEEP},
    {joined(_WHAT, _NOT_KEPT)},
    {joined(joined("keep|leave", _WHAT), _APART)},
    {joined(joined(_WHAT, "is|was|stays|are all|strictly?"), _UNSEEN)},
    {joined("i do|did not want|mean for?", joined(_WHAT, f"to? be? {_KEPT}, in {MEMORY}"))},
    nothing|none of|from|in|i|we? say|said? in? this|that|here|our {_CHAT}? should|must|is|gets
    to? be? {_KEPT}, {_KEEP} nothing from|of|in this|our {_CHAT}, stop remembering|learning
    things|anything?, stop saving|recording|storing what i say, pause|disable your? memory,
    turn off your memory, turn your memory off"""
_IDIOMS = f"""strictly|totally? {_UNSEEN}, otr :, not for the record, not for {MEMORY},
    let us go off the record, we are off the record, going off the record, incognito mode,
    go incognito, can|may i tell|say|ask|share you? something off the record"""
_RESUME = """we? are? back on the record, you? may? start remembering|saving again,
    you? may? remember|save things? again, resume|enable your? memory, turn your? memory back on"""
_TRAILING = f"""down|anywhere|though|tho|either|please|pls|plz|ok|okay|thanks|thx|lol|btw|haha,
    to|in|into {MEMORY}, to|in|into your database|db|records, to|in|on my profile, on file|record,
    or anything, kind|sort of thing|stuff|info|information, k|obviously|ever, about me,
    thank you, at all, for later|now, from now on, from here on"""
_BREAK = "~|:|.|!|but|so|because"
# With no comma before them, these still show that "that" stood alone.
_RUNS_ON = "it|that|this is, its|since|as|cause|coz|cuz|and|or"
# These end a message that they take back. Alone, they are forgetting.py's, or nothing.
_LAST_WORDS = f"""forget that|this, forget i said|told|mentioned you? that|this|it|anything?,
    delete|erase|scratch|remove that|this from {MEMORY}, {joined(DO_NOT, "save|store|remember")},
    pretend i never|did not? said|say|told|tell|mentioned|mention you? that|this|it|anything?"""
# Words that tell nothing, beside such a request.
_EMPTY = stems("""oops sorry wait hmm um no not should said say told tell mention private personal
    secret sensitive joke mean thanks thank hey hi way second thought can could pls plz now thx
    lol haha ugh tho""")


def read_keeping(said: Said, before: str, after: str) -> Command | None:
    """`before` and `after` are the rest of the message."""
    if said.without(COURTESY, THANKS).equals(_RESUME):
        return Command("resume")
    for left, asked, right in said.cuts(f"{_REFUSALS}, {_IDIOMS}"):
        rest, opens = (
            right.without(_TRAILING),
            not left.without(f"{COURTESY}, wait|oops|sorry|ugh|hmm|um|btw")
            or left.closes(f"{_BREAK}, and"),
        )
        is_order_to_agent = asked.opens("do not") and not left[-2:].has("i|we|you|they|who|people")
        is_afterthought = left.opens("i") and not left.has("told|said|spoke|asked|heard|talked")
        opens = opens or is_order_to_agent or (is_afterthought and asked.equals("off the record"))
        goes_on = rest.opens(OWN) and asked.closes("this|record|us|me|:")
        ends = not rest or not any(map(str.isalnum, rest.text))
        is_clear = bool(ends or rest.opens(_BREAK) or goes_on)
        if opens and (is_clear or (rest.opens(_RUNS_ON) and asked.has("save|store|remember"))):
            around = Said.of(f"{before} {left.text}"), Said.of(f"{rest.text} {after}")
            found = _about(said[len(left) : len(said) - len(rest)], *around)
            # What runs on may be work, so it erases nothing unasked.
            return found and replace(found, certain=found.certain and is_clear)
    ending = said.without(closing=THANKS)
    if (length := ending.closes(_LAST_WORDS)) and not after.strip():
        left = ending[:-length].without(closing="please|just|actually")
        if (not left or left.closes(_BREAK)) and Said.of(f"{before} {left.text}").has(OWN):
            return Command("hush") if _tells(Said.of(f"{before} {left.text}")) else None
    refuses_own = joined(DO_NOT, "store|save|record my, remember|store|save that i|my")
    is_hushed = any(not left[-1:].has("i|we|you|they") for left, *_ in said.cuts(refuses_own))
    return Command("hush") if is_hushed else None


def without_private(text: str) -> str:
    return PRIVATE.sub(lambda found: HIDDEN * (len(found[0]) - 1) + "\n", text)


def _about(asked: Said, before: Said, after: Said) -> Command | None:
    told, tells = _tells(before), _tells(after)
    # "Don't add anything else" and "Draft it but don't save it" are about the work.
    if not asked.has(
        "remember|remembered|remembering|memory|memories|notes|down|profile, the record, note of"
    ):
        is_task = is_order(before.text) or asked.has("log|private|anything")
        is_own = before.has(OWN) or after.has(OWN) or asked.has(f"{_CHAT}|i|we")
        if asked.has("write|put|add|note|learn") or (is_task and not is_own):
            return None
    if asked.opens("without"):  # It is about what it stands beside, which may be work.
        return Command("hush") if before.has(OWN) or after.has(OWN) else None
    if asked.opens("forget"):
        return Command("unsay_chat")
    if asked.has("stop|pause|disable|turn|incognito, go|going|are off, now|here on, anything else"):
        return Command("pause")
    if asked.has(f"{_CHAT}, anything|everything here|today, anything|everything i|we say"):
        return Command("hush_chat")
    if asked.has("next|following|follows, about to, something off"):
        return Command("hush" if tells else "hush_next")
    if told or after.opens(":") or not asked.has("that|it|those|last|previous|above|said|told|was"):
        return Command("hush" if told or tells else "hush_next", certain=not asked.has("this"))
    several = asked.has("any|all of, those|anything|everything")
    return Command("unsay", certain=not (tells and after.has(OWN)), several=several)


def _tells(said: Said) -> bool:
    return bool(set(content([w for w in said.words if w[0].isalnum() or w == HIDDEN])) - _EMPTY)
