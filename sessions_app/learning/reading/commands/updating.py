"""Commands such as "Update the staging URL, it is now staging2.example.com"."""

import re

from ..claims import topic_of
from ..gates import is_one_off
from ..kinds import is_order, kind_of
from ..words import phrases, straighten
from .command import (
    FROM_MEMORY,
    MEMORY,
    NAMES_MEMORY,
    Command,
    form,
    part,
)

_CHANGE = r"(?:update|change|correct|set|replace|switch|edit|amend|fix(?= your))"
_NOW = r"(?:(?:it|that|they)(?:'?s| is|'re| are| should be| has| have)?(?: now| actually)?"
_IT_IS_NOW = form(
    rf"{_CHANGE} (?P<target>.+?)(?:(?:[:,;.]| -+) | ?[—–] ?)"
    rf"{_NOW}(?: (?:moved|changed) to)? )(?P<text>.+)"
)
_UPDATE_FORMS = [
    # Update your memory: I live in Lyon.
    form(rf"{_CHANGE} {MEMORY}(?:[:,]| ?[—–-]| that| to say) ?(?P<text>.+)"),
    # Update my city, it's now Lyon.
    _IT_IS_NOW,
    # Change my city to Lyon.
    form(rf"{_CHANGE} (?P<target>[^:—–]+?)(?: from \S+(?: \S+)?)? to (?:be |say )?(?P<text>.+)"),
    # Update my city: Lyon.
    form(rf"{_CHANGE} (?P<target>.+?)(?:: | -+ | ?[—–] ?|, (?=i\b|we\b))(?P<text>.+)"),
    # Replace Ghent with Lyon.
    form(r"replace (?P<target>.+?) with (?P<text>.+)"),
]
_NEWS = form(phrases("now, actually, moved, changed"))
# "Set the budget to 5k in the spreadsheet" says where the work is to be done.
_WORKPLACE = form(r" (?:in|on|for|throughout) (?:(?:the|my|our|this|that) [a-z]|\S+\.[a-z]{1,4}$)")
_UNSETTLED = form(phrases("^some(?:thing|where|one|body), ^whatever, if, unless"))
_DAYPART = form(r" in the (?:morning|afternoon|evening)")
_MEMORY_OF = form(rf"^(?:{MEMORY} (?:about|of|on)|what you (?:know|remember) about) ")


def read_update(said: str, following: list[str]) -> Command | None:
    # The new value may come as a sentence of its own: "Update my city. It's Lyon now."
    longer = f"{said}. {following[0].rstrip('.!')}" if following else said
    attempts = [(shape, said) for shape in _UPDATE_FORMS] + [(_IT_IS_NOW, longer)]
    for shape, sentence in attempts:
        if len(sentence) < 2000 and (found := shape.fullmatch(straighten(sentence))):
            return _update(sentence, found)
    return None


def _update(sentence: str, found: re.Match[str]) -> Command | None:
    text = re.sub(r" (?:now|instead)$", "", part(sentence, found, "text"))
    if "target" not in found.re.groupindex:
        return Command("update", text=text, target=topic_of(text), kind=kind_of(text))
    text, value_in_memory = FROM_MEMORY.subn("", text)
    target, in_memory = FROM_MEMORY.subn("", part(sentence, found, "target"))
    target, of_memory = _MEMORY_OF.subn("", target)
    certain = bool(in_memory or value_in_memory or of_memory or NAMES_MEMORY.match(target))
    if not certain and found.re is _IT_IS_NOW:
        # "It's now Lyon" gives a value. "It's out of date" gives a reason for some work.
        is_news = bool(_NEWS.search(sentence))
        is_reason = text.islower() and text.replace(" ", "").isalpha()
        if is_reason and not is_news and "should be" not in sentence:
            return None
        certain = is_news or target.lower().startswith(("my ", "our "))
    elif target.lower().startswith(("a ", "an ")):
        return None  # "Set a timer to ten minutes."
    elif not certain and len(text.split()) > 1 and kind_of(text) == "instruction":
        return None  # "Update the README to mention Docker."
    if not certain and _is_work(text):
        return None
    return Command("update", text=text, target=target, kind=kind_of(text), certain=certain)


def _is_work(value: str) -> bool:
    """Whether the new value is left open, or says where, how long or what to do next."""
    following = value.partition(" and ")[2]
    goes_on = bool(following) and (is_order(following) or following.startswith("then "))
    is_open = bool(_UNSETTLED.search(value))
    return (
        goes_on or is_open or is_one_off(value) or bool(_WORKPLACE.search(_DAYPART.sub("", value)))
    )
