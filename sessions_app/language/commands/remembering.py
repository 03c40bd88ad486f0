"""Commands such as "Remember that I prefer tea" and "From now on, answer in French"."""

import re

from ..gates import is_question
from ..kinds import is_standing_order, kind_of
from ..sentences import sentences, trim
from .command import Command
from .facts import facts, verb_at
from .grammar import Said
from .lookalikes import is_other_talk

_EVERYDAY = "<attention>|<remember>"
_PLAIN = "<plainly_remember>, update <memory> to include, update <memory> with the fact"
# These are commands only before a colon or "that I", and the first also with nothing after.
_INTO_MEMORY = "<store> <this>? down? to|in|into <memory>"
_FILES = "save|store|record|jot|write <this>? down? for? later?"
_POINTER = "<this>? for|about? later|me|future?, <some_things>"
_AFTERWARDS = "~ so? please? <remember_that>, so please? remember that|this|it"
_NUMBER = re.compile(r"(?:^| )\d{1,2}\) ")
_BULLET = re.compile(r"\s*(?:[-–—*•]+|\d+[.)](?!\d))\s*")
# A longer list is a document, and as many memories would push out all the others.
_MOST_ITEMS = 50


def read_remember(said: Said, before: str, rest: str) -> list[Command]:
    """`before` is the sentence before it, and `rest` is all that follows."""
    if length := said.closes(_AFTERWARDS):
        return _each([said[:-length].text])
    said = said.without("<urging>")
    if said.opens("<store>") and (length := said.closes("to|in|into your long-term? memory")):
        stated = said[1:-length].without("<this> down?, the fact that")
        return _each([stated.text] if stated else _pointed_at(said, before, rest))
    if said.equals("save that for? later?") and not rest.strip():  # It may mean a file.
        if Said.of(before).opens("<own>") and not is_question(before):
            return _each([before.rstrip(".!")])
        return [] if before else [Command("remember", certain=False)]
    verb = said[: said.opens(f"{_EVERYDAY}, {_PLAIN}, {_INTO_MEMORY}, {_FILES}, <for_later>")]
    told = said[len(verb) :].without("<for_later>")
    if told[(length := told.opens(_POINTER)) :].opens("~|:") or length == len(told):
        told = told[length:]
    introduced, text = told.opens(":") > 0, told.without("~|:")
    has_that = text.opens("that|que|dass|che|dat") and not text.opens("that is")
    text = text[1:] if has_that else text
    # "Save that file", and "Store it in memory until the loop ends".
    is_stated = text.opens("<own>") and (has_that or verb.has("that|memory|notes|future"))
    is_placed = verb.equals(_INTO_MEMORY) and (not text or has_that or told.opens("~"))
    is_meant = verb.equals(f"{_EVERYDAY}, {_PLAIN}") or introduced or is_stated or is_placed
    if not verb or not is_meant:
        return []
    if rest.lstrip().startswith("```") and (not text or text.closes(":")):
        code = f"{text.without('to').text}\n{rest.strip()}".strip()
        return _each([code], "instruction" if text.opens("to") else "")
    if not text:
        return _each(_listed(rest) if introduced else _pointed_at(said, before, rest))
    if text.closes(":"):
        return _each([f"{text.text} {', '.join(_listed(rest))}".strip()])
    value = Said.of(rest[:200]).without(closing=".")  # "Remember my locker number. It's 42."
    is_value = value.opens("it is _") and not value.has(".|?")
    if is_value and text.opens("<own>") and not verb_at(text):
        return _each([f"{text.text} is {value[2:].text}"])
    if introduced:
        more = rest.partition("\n\n")[0] if said[: -len(told)].has("this|following") else ""
        return _each([text.text, *(m for m in _listed(more) if kind_of(m) != "instruction")])
    if verb.equals(_EVERYDAY) and is_other_talk(verb, told, text):
        return []
    if text.opens("to"):
        return [Command("remember", text=text[1:].text, kind="instruction")]
    return _each([text.text])


def read_standing_order(said: Said) -> list[Command]:
    opening, closing = said.opens("<onwards>"), said.closes("<onwards>")
    if not (opening or closing):
        stands = is_standing_order(said.text) or said.opens("stop answering|replying|responding in")
        return _each([said.text], "instruction") if stands and not said.opens("<saying>") else []
    told = said[opening : len(said) - closing].without("~|:|please", "~")
    describes = told.opens("<own>|the") or (said.has("future") and told.has("will"))
    kind = kind_of(told.text) if describes or closing else "instruction"
    is_meant = told and (kind == "instruction" or said.has("from now on"))
    told = said if closing and len(told) == 1 else told  # "Metric" alone would say nothing.
    return _each([told.text], kind) if is_meant and not told.opens("<musing>") else []


def _each(texts: list[str], kind: str = "") -> list[Command]:
    """One command for each fact, or one with no text if nothing was said."""
    items = [i for t in texts for i in (_NUMBER.split(t)[1:] if t.startswith("1) ") else [t])]
    found = [fact for item in items or [""] for fact in facts(item.strip(" ,;"))]
    found = found if len(found) <= _MOST_ITEMS else ["; ".join(texts)]
    return [Command("remember", text=text, kind=kind or kind_of(text)) for text in found]


def _listed(rest: str) -> list[str]:
    """The items of the list that follows, or else its lines, without questions and thanks."""
    lines = [line for line in rest.splitlines() if line.strip()]
    marked = [line[bullet.end() :] for line in lines if (bullet := _BULLET.match(line))]
    found = []
    for line in marked if lines and _BULLET.match(lines[0]) else lines:
        kept = [line[start:end] for start, end in sentences(line)]
        kept = [s for s in kept if Said.of(trim(s)).without("<thanks>") and not is_question(s)]
        found.append("".join(kept).strip().rstrip(".;,"))
    return list(filter(None, found))


def _pointed_at(said: Said, before: str, rest: str) -> list[str]:
    """ "Remember that." looks back, and "Remember this." ahead, if there is anything there."""
    earlier = [] if not before or is_question(before) else [before.rstrip(".!")]
    if (earlier and said.has("that|it")) or rest.lstrip().startswith("Now "):
        return earlier
    return _listed(rest) or earlier
