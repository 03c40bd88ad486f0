"""Commands such as "Remember that I prefer tea" and "From now on, answer in French"."""

import re
from itertools import takewhile

from ..classifier import lasting_odds
from ..gates import is_one_off, is_question
from ..kinds import is_standing_order, kind_of
from ..sentences import trim
from ..values import shape_of
from ..words import phrases, straighten, words
from .command import (
    MEMORY,
    Command,
    Surroundings,
    form,
    part,
    without_courtesy,
)
from .lookalikes import concerns_work_in_hand, is_mentioned, is_title, states_something

_HERE = (
    r"(?:(?:just|only) )?(?:for|in|within) this (?:channel|room|chat|dm|conversation)(?: only)?"
    r"|(?:just|only) (?:for )?here|this (?:channel|room|chat) only"
)
_SCOPE_ALONE = form(rf"(?:{_HERE}): ")
_CHANNEL_ONLY = form(rf"[ ,(]{{0,3}}\b(?:{_HERE})\b\)?")

_NOTE = r" (?:that|i|my|we|our)\b"
_INTO_MEMORY = rf"(?:to|in|into) {MEMORY}(?={_NOTE}|\W\W|\W?$)"
_REMEMBER_VERB = phrases(f"""(?:always )?rem+(?:em?)?ber, remembered(?= that),
    memori[sz]e, (?:keep|bear) (?:this |that |it )?in mind, (?:don'?t|do not|never) forget,
    note(?= that| this|:| down| my| our)(?: down)?, note to self,
    (?:make|take|keep) (?:a )?(?:mental )?note(?={_NOTE}| this| of|:|$)(?: of)?,
    for future reference, for (?:the future|next time)(?=:), (?:save|store) the fact(?= that),
    (?:save|add|commit|store|put) (?:this |that |it )?{_INTO_MEMORY},
    update {MEMORY} (?:to include|with the fact),
    (?:save|store|note|jot|write) (?:this|that)(?: down)?(?: for later)?(?=:),
    (?:save|store|(?:jot|write) down)(?= that (?:i|my|we|our)\\b),
    souviens-toi, retiens, n'oublie pas, merke? dir, denk daran, recuerda, ricorda, lembre-se,
    onthoud""")
_URGING = phrases("""be sure to, you (?:should|must|need to), (?:just )?so you,
    (?:some|one |another |a |quick )thing to, it(?:'s| is) important (?:to|that you)""")
_REMEMBER = form(
    rf"(?:(?:{_URGING} )?{_REMEMBER_VERB}|请?记住)"
    r"(?: (?:this|that|the following)(?= ?[:,—–-]| for later|$))?"
    r"(?: for (?:later|next time|the future|me))?(?P<mark>[ ,;:：，—–-]*)"
    r"(?P<that>(?:that|que|dass|che|dat) (?!is\b))?(?P<text>.*)"
)
_REMEMBER_LAST = form(
    r"(?P<text>.+?)(?: ?[,;—–-] ?(?:so )?| so )(?:please )?"
    + phrases("(?:remember|don'?t forget) (?:that|this|it), (?:keep|bear) (?:that|this) in mind")
)
# The words that ordinary talk opens with too, unlike "save to memory" or "merk dir".
_EVERYDAY_VERB = form(r".*(?:remember|memori[sz]e|in mind|forget|note(?: of)?)")
# These also just draw attention to something in the work at hand.
_ATTENTION = form(r"(?:note|take note|keep|bear|don'?t|do not)\b")
_REMINISCING = form(phrases("when, how, what, where, who, why, if, whether, me, th(?:e|at) time"))
_POINTED_AT = form(
    phrases("guy, girl, man, woman, place, thing, day, night, trip, song, bug, one")
    + r" (?:from|at|in|with|who|where|we|i|you)\b"
)
# "To attach the file" is said of one file, and "to run the linter first" of every time.
_ERRAND = form(r"to \w+ (?:the|this|that|it|him|her|them)\b.{0,40}(?<!:)$")
_RECURS = form(phrases("first, before, after, when, whenever, always, every, each, all, for, in"))
# "Note that" opens any remark, so the classifier must give what follows some chance of lasting.
_LEAST_ODDS = 0.15
_ONWARDS = phrases("""from now on, going forward, from here on(?: out)?, in (?:the )?future,
    moving forward, starting now, henceforth, désormais, à partir de maintenant,
    ab jetzt, ab sofort, de ahora en adelante""")
_MUSING = form(
    phrases("it(?:'s| is| gets) (?:all|going|only|just), i (?:guess|suppose|think|hope)")
)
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
        text = _join(around.after) if introduced else _pointed_at(plain, around)
    elif introduced and "this" in plain[: found.start("text")]:
        text = _join([f"{text}.", *takewhile(_is_statement, around.after)])
    elif found.re is _REMEMBER and not channel_only and _is_other_talk(found, text):
        return None
    if not introduced and text.lower().startswith("to "):
        if _is_errand(text):
            return None
        return Command("remember", text=text[3:], kind="instruction", channel_only=channel_only)
    return Command("remember", text=text, kind=kind_of(text), channel_only=channel_only)


def _pointed_at(said: str, around: Surroundings) -> str:
    """ "Remember that." looks back, and "Remember this." ahead, if there is anything there."""
    before = "" if is_question(around.before) else around.before.rstrip(".!")
    if before and not {"that", "it"}.isdisjoint(words(said)):
        return before
    moves_on = any(trim(sentence).startswith("Now ") for sentence in around.after[:1])
    return before if moves_on else _join(around.after) or before


def _is_other_talk(found: re.Match[str], text: str) -> bool:
    verb, mark = found.string[: found.start("mark")].lower(), found["mark"]
    if verb in ("note", "take note", "take note of") and (is_one_off(text) or _is_remark(text)):
        return True
    if ":" in mark or not _EVERYDAY_VERB.fullmatch(verb):
        return False
    if mark in ("", "-"):  # "remember() returns", "Remember-me cookies".
        return True
    if _REMINISCING.match(text):
        return not re.search(r"[,:] \w", text) and not text.startswith("me as ")
    if _ATTENTION.match(verb) and concerns_work_in_hand(text):
        return True
    if mark.strip() or text.lower().startswith("to ") or kind_of(text) == "instruction":
        return False
    if found["that"]:  # Whatever follows is saved, unless "that" points: "that guy from the fair".
        return bool(_POINTED_AT.match(text)) and not states_something(f"that {text}")
    return is_mentioned(text) or is_title(text) or not states_something(text)


def _is_remark(text: str) -> bool:
    tokens = words(text)
    is_own = not {"i", "my", "we", "our"}.isdisjoint(tokens[:1])
    gives_value = tokens[:1] == ["the"] and bool(shape_of(tokens[-1]))
    return not (is_own or gives_value) and lasting_odds([text])[0] < _LEAST_ODDS


def _is_errand(text: str) -> bool:
    is_single = _ERRAND.match(text) or len(text.split()) < 3
    return bool(
        is_one_off(text) or concerns_work_in_hand(text) or (is_single and not _RECURS.search(text))
    )


def read_standing_order(said: str) -> Command | None:
    said, channel_only = _without_scope(said)
    if found := _STANDING.fullmatch(straighten(said)):
        text = part(said, found, "text") or part(said, found, "before")
        if is_mentioned(text) or _MUSING.match(straighten(text)):
            return None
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
