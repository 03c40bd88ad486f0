"""Requests not to keep something, such as "Off the record" and "Don't save that".

People word these too freely for a table of phrases. So a clause counts, in any order, if it denies
keeping or swears to secrecy, and holds no word that names something else, such as a file.

Each is about this message (`hush`), the one before (`unsay`), the next (`hush_next`) or the whole
chat: so far (`unsay_chat`), from here on until `resume` (`pause`), or both (`hush_chat`).
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from ..kinds import is_order
from ..quoting import HIDDEN
from ..words import content, stems
from .command import FROM_MEMORY, Command
from .grammar import LISTS, Said

_KEEP_IT = "keep|kept|leave|stay|stays|treat _? _? _? _? _? _? _? _?"
_IDIOM = f"""<sworn>|<in_secret>|<pausing>, {_KEEP_IT} to yourself, {_KEEP_IT} out|off of? <memory>,
    out of your <memory>"""
_DISCREET = f"<discreet>, {_KEEP_IT} private|confidential"
_KEEPING = "<keep>|<kept>|<memory>"
_CUE = f"{_KEEPING}, {_IDIOM}, {_DISCREET}, <drop>"
_WORDS = f"""{_KEEPING}, <sworn>|<in_secret>|<pausing>|<discreet>|<drop>|<denial>|<wish>|<obliging>,
    <chat>|<ahead>|<do_not>|<within_a_request>|<courtesy>|<thanks>|<hesitation>"""
_ONLY_OF_MEMORY = f"{_IDIOM}, remember|remembered|remembering|down|profile, your <memory>, note of"
# These count whatever other words their clause holds.
_IN_ANY_TALK = """<do_not> store|save|record my, <do_not> remember|store|save that i|my,
    <do_not> let|put|add|keep|save|store|include _ _? _? _? your long-term? memory,
    <do_not> _ _? _? _? _? or remember|memorise|memorize it|this|that, you _ without remembering,
    <do_not> remember|retain this|that|it beyond|past|after|once|outside|for"""
_CLEAR = "save|store|remember, this|that|it stays? between"
_JOINTS = ("but", "so", "because")
_LONGEST = 20  # In words.
_EMPTY = stems(LISTS["empty"])


def read_keeping(said: Said, before: str, after: str) -> Command | None:
    """`before` and `after` are the rest of the message."""
    if said.without("<courtesy>", "<thanks>").equals("<resume>"):
        return Command("resume")
    if said.has("<tag>") or said.opens("#private|nosave|no-save"):
        is_alone = said.equals("<tag>|#private") and not (before + after).strip()
        return Command("hush_next" if is_alone else "hush")
    clauses = _clauses(said) if said.has(_CUE) else ()
    for left, asked, rest in (cut for cut in clauses if _refuses(cut[1])):
        around = Said.of(f"{before} {left.text}"), Said.of(f"{rest.text} {after}")
        if found := _about(asked, *around):
            # What runs on may be work, so it erases nothing unasked.
            return replace(found, certain=False) if rest.opens("<afterthought>") else found
    is_asked = any(not left.closes("<somebody>") for left, *_ in said.cuts(_IN_ANY_TALK))
    return Command("hush") if is_asked else None


def _clauses(said: Said) -> Iterator[tuple[Said, Said, Said]]:
    """As `cuts`, the stretches that hold only a request's words. No comma need mark their ends."""
    breaks = [not (w[-1].isalnum() or w in '"“”') or w in _JOINTS for w in said.words] + [True]
    known = {len(left) + at for left, phrase, _ in said.cuts(_WORDS) for at in range(len(phrase))}
    for start in sorted(known):
        left, right = said[:start], said[start:]
        is_bidding = right.opens("do not, without remembering") and not left.closes("<somebody>")
        is_telling = left.opens("i") and not left.has("told|said|spoke|asked|heard|talked")
        is_added = is_telling and right.equals("off the record .?")
        opens = breaks[start - 1] or said.words[start - 1] == "and" or is_bidding or is_added
        run = takewhile(lambda at: at in known and not breaks[at], range(start, start + _LONGEST))
        for end in [at + 1 for at in run][::-1] if opens else ():
            asked, rest = said[start:end], said[end:]
            runs_on = rest.opens("<afterthought>") and asked.has(_CLEAR)
            if breaks[end] or runs_on or said[end - 1 :].opens("this|record <own>, us|me i|my"):
                yield left, asked, rest


def _refuses(asked: Said) -> bool:
    """False for a report, as in "I don't remember that" and "It didn't save"."""
    asked = asked if asked.opens("<denial>") else asked.without("<hesitation>")
    if asked.has("<sworn>"):
        return True
    is_own = asked.opens("i|we") and not asked.has("telling you, are off")
    if asked.opens("<report>") or (is_own and not asked.has("<wish>")):
        return False
    if asked.has(f"{_IDIOM}, {_DISCREET}, <drop>"):
        return not asked.has("not|never")
    bids = "you|your|<kept>|<memory>" if is_own else "<do_not>|<obliging>, <keep> no|nothing"
    is_label = asked.opens("no|nothing, not to") and asked.has("this|here|please, not to")
    return asked.has(_KEEPING) and asked.has("<denial>") and bool(asked.has(bids) or is_label)


def _about(asked: Said, before: Said, after: Said) -> Command | None:
    told, tells, this = _tells(before), _tells(after), asked.has("this")
    is_own, is_named = before.has("<own>") or after.has("<own>"), asked.has(_ONLY_OF_MEMORY)
    # "Draft it but don't save it" is about the work.
    is_work = not is_named and (is_order(before.text) or before.has("<work>|branch|temp|doc|csv"))
    if asked.has("<drop>") and not asked.has("<sworn>"):
        if asked.equals("<courtesy>? forget <chat> <thanks>?"):
            return Command("unsay_chat")
        # Alone, or before more talk, "Forget that" is about an earlier message.
        is_last = asked.has(FROM_MEMORY) or (asked.has("forget|strike") and not tells)
        is_meant = asked.has("after|afterwards|once|when") or (told and is_last)
        return Command("hush") if is_meant and is_own and not is_work else None
    if asked.has("<pausing>, now|here on") or (is_named and asked.has("anything else")):
        return Command("pause")
    if asked.has("<chat>") and not asked.has("that|it, <sworn>"):
        return Command("hush_chat")
    points = asked.has("<pointing>|<ahead>, remember anything, not for <memory>")
    is_vague = asked.has("<discreet>|private|without|log") or asked.opens("no _ of|on|this|please")
    if is_vague or not (points or asked.has(_IDIOM)):  # Only a confidence shows what it means.
        return Command("hush") if is_own and (points or not is_work) else None
    if is_work and not is_own:
        return None
    if asked.has("<ahead>") or before.closes("<ahead> ~|."):
        return Command("hush" if tells else "hush_next")
    if (
        told
        or after.opens(":")
        or not asked.has("that|it|those|last|previous|above|said|told|wrote|was")
    ):
        # "Don't save this", alone, may point either way.
        return Command("hush") if told or tells else Command("hush_next", certain=not this)
    several = asked.has("any|all of, those|anything|everything")
    return Command("unsay", certain=not (tells and after.has("<own>")), several=several)


def _tells(said: Said) -> bool:
    return bool(set(content([w for w in said.words if w[0].isalnum() or w == HIDDEN])) - _EMPTY)
