"""Commands such as "Remember that I prefer tea" and "From now on, answer in French"."""

import re
from itertools import takewhile

from ..gates import is_one_off, is_question
from ..kinds import is_standing_order, kind_of
from ..sentences import trim
from ..words import phrases, straighten, words
from .command import (
    MEMORY,
    Command,
    Surroundings,
    form,
    part,
    without_courtesy,
)

_HERE = (
    r"(?:(?:just|only) )?(?:for|in|within) this (?:channel|room|chat|dm|conversation)(?: only)?"
    r"|(?:just|only) (?:for )?here|this (?:channel|room|chat) only"
)
_SCOPE_ALONE = form(rf"(?:{_HERE}): ")
_CHANNEL_ONLY = form(rf"[ ,(]{{0,3}}\b(?:{_HERE})\b\)?")

_REMEMBER_VERB = phrases(f"""(?:always )?rem+em?ber, memori[sz]e, (?:keep|bear) (?:this )?in mind,
    (?:don'?t|do not|never) forget, note(?= that| this|:| down)(?: down)?, (?:make a|take) note,
    for future reference, (?:save|add|commit|store) (?:this |that )?(?:to|in) {MEMORY},
    (?:save|store|note|jot|write) (?:this|that)(?: down)?(?: for later)?(?=:),
    (?:save|store|(?:jot|write) down)(?= that (?:i|my|we|our)\\b),
    souviens-toi, retiens, n'oublie pas, merke? dir, denk daran, recuerda, ricorda, lembre-se,
    onthoud""")
_URGING = phrases("""be sure to, you (?:should|must|need to), (?:just )?so you,
    (?:some|one |another |a )thing to, it(?:'s| is) important (?:to|that you)""")
_REMEMBER = form(
    rf"(?:(?:{_URGING} )?{_REMEMBER_VERB}|请?记住)"
    r"(?: (?:this|that|the following)(?= ?[:,—–-]| for later|$))?"
    r"(?: for (?:later|next time|the future))?(?P<mark>[ ,:：，—–-]*)"
    r"(?:(?:that|que|dass|che|dat) (?!is\b))?(?P<text>.*)"
)
_REMEMBER_LAST = form(r"(?P<text>.+?)[,;—–-] ?(?:so )?(?:please )?remember (?:that|this|it)")
_REMINISCING = form(phrases("when, how, what, where, who, why, if, whether, me, th(?:e|at) time"))
# "To attach the file" is said of one file, and "to run the linter first" of every time.
_ERRAND = form(r"to \w+ (?:the|this|that|it|him|her|them)\b.{0,40}(?<!:)$")
_RECURS = form(phrases("first, before, after, when, whenever, always, every, each, all, for, in"))
_ONWARDS = phrases("""from now on, going forward, from here on(?: out)?, in (?:the )?future,
    henceforth, désormais, à partir de maintenant, ab jetzt, ab sofort, de ahora en adelante""")
_STANDING = form(rf"{_ONWARDS}[ ,:]*(?:please )?(?P<text>.+)|(?P<before>.+?),? {_ONWARDS}")


def read_remember(said: str, around: Surroundings) -> Command | None:
    if (scope := _SCOPE_ALONE.match(said)) and not _REMEMBER.match(said[scope.end() :]):
        said = f"remember {said}"
    said, channel_only = _without_scope(said)
    plain = straighten(said)
    found = _REMEMBER.fullmatch(plain) or _REMEMBER_LAST.fullmatch(plain)
    if not found:
        return None
    text = part(said, found, "text")
    introduced = ":" in found.groupdict().get("mark", "")
    is_bare = text.lower() in ("", "this", "that", "it")
    if around.rest.lstrip().startswith("```") and (is_bare or text.endswith(":")):
        text = around.rest.strip() if is_bare else text + "\n" + around.rest.strip()
    elif text.endswith(":"):
        text = f"{text} {_join(around.after)}".strip()
    elif is_bare:
        points_back = not introduced and not is_question(around.before)
        text = _join(around.after) or (around.before.rstrip(".!") if points_back else "")
    elif introduced and "this" in plain[: found.start("text")]:
        text = _join([f"{text}.", *takewhile(_is_statement, around.after)])
    elif not introduced and _REMINISCING.match(text) and not re.search(r", \w", text):
        return None
    if not introduced and text.lower().startswith("to "):
        if is_one_off(text) or (_ERRAND.match(text) and not _RECURS.search(text)):
            return None
        return Command("remember", text=text[3:], kind="instruction", channel_only=channel_only)
    if plain.lower().startswith("note") and is_one_off(text):
        return None
    return Command("remember", text=text, kind=kind_of(text), channel_only=channel_only)


def read_standing_order(said: str) -> Command | None:
    said, channel_only = _without_scope(said)
    if found := _STANDING.fullmatch(straighten(said)):
        text = part(said, found, "text") or part(said, found, "before")
        about_self = words(text)[:1] in (["i"], ["we"], ["my"], ["our"], ["the"])
        predicts = "future" in said.lower() and "will" in words(text)
        kind = kind_of(text) if about_self or predicts or found["before"] else "instruction"
        if kind != "instruction" and not re.search("from now on", said, re.I):
            return None
        return Command("remember", text=text, kind=kind, channel_only=channel_only)
    if is_standing_order(said):
        return Command("remember", text=said, kind="instruction", channel_only=channel_only)
    return None


def _is_statement(sentence: str) -> bool:
    said = trim(sentence).removeprefix("Now ")
    return len(said.split()) > 1 and not is_question(said) and kind_of(said) != "instruction"


def _join(sentences: list[str]) -> str:
    """Sentences and list items as one text, without questions and thanks."""
    kept = [s.lstrip("-*• ") for s in sentences if words(trim(s)) and not is_question(s)]
    return " ".join(s if s.endswith((".", "!", "。")) else f"{s};" for s in kept).rstrip(".;")


def _without_scope(said: str) -> tuple[str, bool]:
    """The sentence without "just for this channel", unless that is part of what it states."""
    found = _CHANNEL_ONLY.search(said)
    if not found:
        return said, False
    before, after = said[: found.start()], said[found.end() :]
    if len(before.split()) > 4 and not re.search("just|only", found[0], re.I):
        return said, True
    rest = (before + after).lstrip(" ,:")
    return without_courtesy(rest), True
