"""Commands in plain speech: remember, list, update and forget."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, takewhile

from .claims import topic_of
from .gates import is_one_off, is_question, opens_fiction
from .kinds import is_standing_order, kind_of
from .quoting import HIDDEN, hide_borrowed
from .sentences import clauses, sentences, trim
from .words import phrases, straighten, words

# A command is looked for near the start, and may carry a memory of the largest size.
_MOST_SENTENCES = 12
_MOST_CHARACTERS = 70_000


@dataclass(frozen=True)
class Command:
    action: str  # "remember", "list", "update", "forget" or "forget_all"
    text: str = ""
    target: str = ""
    kind: str = "fact"
    channel_only: bool = False
    confirmed: bool = False
    certain: bool = True  # False when the sentence may just be a request for work.


@dataclass(frozen=True)
class _Surroundings:
    message: str
    before: str
    after: list[str]
    borrows: bool  # The sentence itself holds a quotation.


def _form(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.I | re.S)


_POLITE = phrases("""please, pls, plz, kindly, just, also, now, go ahead and, you can, make sure to,
    yes, yep, confirm(?:ed)?, i confirm, i'm sure, i am sure,
    (?:can|could|would|will) (?:you|u), i(?: want| need| would like|'d like) you to""")
_COURTESY = _form(rf"(?:{_POLITE}[ ,]*)*+")
_THANKS = _form(rf",? {phrases('please, pls, thanks, thank you, for me, ok, okay, will you')}$")
_NAME_FIRST = _form(r"(?!(?:remember|forget)\b)\w{1,20}[,:] ")
_GREETED_NAME = _form(r"\s*(?:hey|hi|hello) (?!(?:i|we|you|they|never|not|do|don't)\b)(\w+ )")
_MEMORY = r"(?:(?:your|the|my) )?(?:memory|memories|notes)"
_HERE = (
    r"(?:(?:just|only) )?(?:for|in|within) this (?:channel|room|chat|dm|conversation)(?: only)?"
    r"|(?:just|only) (?:for )?here"
)
_SCOPE_ALONE = _form(rf"(?:{_HERE}): ")
_CHANNEL_ONLY = _form(rf"[ ,(]{{0,3}}\b(?:{_HERE})\b\)?")

_REMEMBER_VERB = phrases(f"""(?:always )?remember, memori[sz]e, (?:keep|bear) (?:this )?in mind,
    (?:don'?t|do not|never) forget, note(?= that| this|:| down)(?: down)?, (?:make a|take) note,
    for future reference, (?:save|add|commit|store) (?:this |that )?(?:to|in) {_MEMORY},
    souviens-toi, retiens, n'oublie pas, merke? dir, denk daran, recuerda, ricorda, lembre-se,
    onthoud""")
_REMEMBER = _form(
    rf"(?:{_REMEMBER_VERB}|请?记住)(?: (?:this|that|the following)(?= ?[:,—–-]| for later|$))?"
    r"(?: for (?:later|next time|the future))?(?P<mark>[ ,:：，—–-]*)"
    r"(?:(?:that|que|dass|che|dat) (?!is\b))?(?P<text>.*)"
)
_REMEMBER_LAST = _form(r"(?P<text>.+?)[,;—–-] ?(?:so )?(?:please )?remember (?:that|this|it)")
_REMINISCING = _form(phrases("when, how, what, where, who, why, if, whether, me, th(?:e|at) time"))
_ONWARDS = phrases("""from now on, going forward, from here on(?: out)?, in (?:the )?future,
    henceforth, désormais, à partir de maintenant, ab jetzt, ab sofort, de ahora en adelante""")
_STANDING = _form(rf"{_ONWARDS}[ ,:]*(?:please )?(?P<text>.+)|(?P<before>.+?),? {_ONWARDS}")

_KNOWN = r"(?:remember(?:ed)?|know|recall|saved?|stored?|learn(?:ed|t)|noted)"
_TOPIC = r"(?: so far| in memory)?(?: (?:about|of|on|regarding) (?P<topic>.+?))?(?: so far)?"
_SHOW = r"(?:tell|show|remind|give|list)(?: me)?(?: all)?(?: of)?"
_LIST_FORMS = [
    _form(form + _TOPIC)
    for form in (
        rf"what (?:else |all )?(?:do|did|have|can) (?:you|u) (?:still |have |got )?{_KNOWN}",
        rf"{_SHOW} (?:what|everything|all)(?: that)? you(?:'ve| have)? {_KNOWN}",
        rf"{_SHOW} (?:saved )?{_MEMORY.replace('|notes', '')}",
        r"what(?:'s| is) (?:saved |stored )?in your memory|what memories do you have",
        r"do you (?:remember|know) anything",
    )
]

_FORGET = _form(
    r"(?:forget|unlearn|stop remembering|oublie|vergiss|olvida)"
    r"(?: about)?[ :]+(?P<target>.+)"
)
_ERASE = _form(r"(?:delete|remove|erase|clear|wipe|drop|reset) (?P<target>.+)")
_FROM_MEMORY = _form(rf" (?:from|in) {_MEMORY}$")
_NAMES_MEMORY = _form(
    r"(?:all )?(?:of )?(?:(?:the|that|my|your) )?(?:(?:saved |stored )?(?:memory|memories|fact"
    r"|preference)(?: (?:about|of|that|on|for|regarding)\b|$)|.{1,60} preference$"
    r"|(?:what|everything|anything) (?:you|i) )"
)
_EVERYTHING = _form(
    rf"(?:absolutely )?(?:everything|all|all of it|me|tout|alles|todo|(?:all (?:of )?)?{_MEMORY}"
    rf"|what(?= you))(?: (?:that )?(?:you(?:'ve| have)?(?: {_KNOWN})?|i(?:'ve| have)?(?: ever)?"
    r" (?:told you|said)))?(?: (?:about|of|on) me)?"
)
_CONFIRMS = _form(
    phrases("yes, yep, yeah, confirm(?:ed)?, i confirm, i'm sure, i am sure")
    + r"\W{1,4}(?:please )?(?:forget|delete|erase|clear|wipe)"
)
_DISMISSAL = _form(
    r"(?:it|that|this|them|all that|(?:that |what )?i (?:just )?(?:said|asked|mentioned)"
    r"(?: it| that| anything)?)(?:$|[,;]| [—–-]| (?:then|and|for now|lol)\b)|.* for (?:now|today)\b"
)
_OWN = _form(phrases("my, our, that, i, we, where, what"))
_AFTERTHOUGHT = _form(r"(?:[,;]| ?[—–]| -) (?:it|that|i|we|they|because|let)\b.*")

_CHANGE = r"(?P<verb>update|change|correct|set|replace|switch)"
_NOW = r"(?:(?:it|that|they)(?:'?s| is|'re| are| should be| has| have)?(?: now| actually)?"
_UPDATE_FORMS = [
    _form(rf"{_CHANGE} {_MEMORY}(?:[:,]| ?[—–-]| that| to say) ?(?P<text>.+)"),
    _form(
        rf"{_CHANGE} (?P<target>.+?)(?:(?:[:,;.]| -+) | ?[—–] ?)"
        rf"{_NOW}(?: (?:moved|changed) to)? )(?P<text>.+)"
    ),
    _form(rf"{_CHANGE} (?P<target>[^:—–]+?)(?: from \S+)? to (?:be |say )?(?P<text>.+)"),
    _form(rf"{_CHANGE} (?P<target>.+?)(?:: | -+ | ?[—–] ?|, (?=i\b|we\b))(?P<text>.+)"),
    _form(r"(?P<verb>replace) (?P<target>.+?) with (?P<text>.+)"),
]
_NEWS = _form(phrases("now, actually, moved, changed, should be"))
_MEMORY_OF = _form(rf"^(?:{_MEMORY} (?:about|of|on)|what you (?:know|remember) about) ")


def parse_command(text: str) -> Command | None:
    """The first command in the person's own words, if there is one."""
    text = text[:_MOST_CHARACTERS]
    own = hide_borrowed(text)
    spans = list(islice(sentences(own), _MOST_SENTENCES))
    said = [text[start:end].strip() for start, end in spans]
    for index, (start, end) in enumerate(spans):
        if opens_fiction(trim(own[start:end])):
            break
        if trim(own[start:end]).startswith(HIDDEN):
            continue
        around = _Surroundings(
            message=text,
            before=trim(said[index - 1]) if index else "",
            after=said[index + 1 :],
            borrows=HIDDEN in own[start:end],
        )
        for sentence in _readings(said[index]):
            if command := _read(sentence, around):
                return command
    return None


def _readings(sentence: str) -> Iterator[str]:
    """The sentence, then the same without a first word that may be the agent's name."""
    trimmed = trim(sentence)
    yield trimmed
    if name := _NAME_FIRST.match(trimmed):
        yield trimmed[name.end() :]
    elif name := _GREETED_NAME.match(straighten(sentence)):
        yield trimmed.removeprefix(name[1])


def _read(said: str, around: _Surroundings) -> Command | None:
    courtesy = _skip(_COURTESY, said)
    # "Could you remember that...?" is a request, and "Remember that bug?" is not.
    asks = said.endswith("?") and not re.search(r"\b(?:you|u|please)\b", said[:courtesy], re.I)
    said = _THANKS.sub("", said[courtesy:].rstrip(".!?。！ "))
    if listing := _listing(said):
        return listing
    if asks and len(parts := clauses(said)) > 1:
        said, asks = parts[0], False
    if asks:
        return None
    return (
        _remembering(said, around)
        or _forgetting(said, around.message)
        or _updating(said, around.after)
        or (None if around.borrows else _standing(said))
    )


def _listing(said: str) -> Command | None:
    for form in _LIST_FORMS:
        if found := form.fullmatch(straighten(said)):
            topic = _part(said, found, "topic")
            if topic.lower() in ("me", "myself", "us"):
                return Command("list")
            # "What do you know about Rust?" is usually a question about Rust.
            general = re.search(r"\bknow\b", said) and not {"my", "our"} & set(words(topic))
            return Command("list", target=topic, certain=not (topic and general))
    return None


def _remembering(said: str, around: _Surroundings) -> Command | None:
    if (scope := _SCOPE_ALONE.match(said)) and not _REMEMBER.match(said[scope.end() :]):
        said = f"remember {said}"
    said, channel_only = _without_scope(said)
    plain = straighten(said)
    found = _REMEMBER.fullmatch(plain) or _REMEMBER_LAST.fullmatch(plain)
    if not found:
        return None
    text = _part(said, found, "text")
    introduced = ":" in found.groupdict().get("mark", "")
    if text.lower() in ("", "this", "that", "it"):
        points_back = not introduced and not is_question(around.before)
        text = _join(around.after) or (around.before.rstrip(".!") if points_back else "")
    elif introduced and "this" in plain[: found.start("text")]:
        text = _join([f"{text}.", *takewhile(_is_statement, around.after)])
    elif not introduced and _REMINISCING.match(text) and not re.search(r", \w", text):
        return None
    if not introduced and text.lower().startswith("to "):
        if is_one_off(text):
            return None
        return Command("remember", text=text[3:], kind="instruction", channel_only=channel_only)
    if plain.lower().startswith("note") and is_one_off(text):
        return None
    return Command("remember", text=text, kind=kind_of(text), channel_only=channel_only)


def _is_statement(sentence: str) -> bool:
    said = trim(sentence).removeprefix("Now ")
    return len(said.split()) > 1 and not is_question(said) and kind_of(said) != "instruction"


def _join(sentences: list[str]) -> str:
    """Sentences and list items as one text, without questions and thanks."""
    kept = [s.lstrip("-*• ") for s in sentences if words(trim(s)) and not is_question(s)]
    return " ".join(s if s.endswith((".", "!", "。")) else f"{s};" for s in kept).rstrip(".;")


def _standing(said: str) -> Command | None:
    said, channel_only = _without_scope(said)
    if found := _STANDING.fullmatch(straighten(said)):
        text = _part(said, found, "text") or _part(said, found, "before")
        about_self = words(text)[:1] in (["i"], ["we"], ["my"], ["our"], ["the"])
        predicts = "future" in said.lower() and "will" in words(text)
        kind = kind_of(text) if about_self or predicts or found["before"] else "instruction"
        if kind != "instruction" and not re.search("from now on", said, re.I):
            return None
        return Command("remember", text=text, kind=kind, channel_only=channel_only)
    if is_standing_order(said):
        return Command("remember", text=said, kind="instruction", channel_only=channel_only)
    return None


def _forgetting(said: str, message: str) -> Command | None:
    plain = straighten(said)
    found = _FORGET.fullmatch(plain) or _ERASE.fullmatch(plain)
    if not found:
        return None
    target, from_memory = _FROM_MEMORY.subn("", _part(plain, found, "target"))
    target = _AFTERTHOUGHT.sub("", target)
    if found.re is _ERASE and not (from_memory or _NAMES_MEMORY.match(target)):
        return None
    if _EVERYTHING.fullmatch(target):
        return Command("forget_all", confirmed=bool(_CONFIRMS.search(straighten(message))))
    # "Forget the tests, just ship it" waves something aside.
    moves_on = "," in target and not _NAMES_MEMORY.match(target) and not _OWN.match(target)
    if (moves_on or _DISMISSAL.match(target)) and not from_memory:
        return None
    return Command("forget", target=target)


def _updating(said: str, following: list[str]) -> Command | None:
    # The new value may come as a sentence of its own: "Update my city. It's Lyon now."
    longer = f"{said}. {following[0].rstrip('.!')}" if following else said
    attempts = [(form, said) for form in _UPDATE_FORMS] + [(_UPDATE_FORMS[1], longer)]
    for form, sentence in attempts:
        if len(sentence) < 2000 and (found := form.fullmatch(straighten(sentence))):
            return _update(sentence, found)
    return None


def _update(sentence: str, found: re.Match[str]) -> Command | None:
    text = re.sub(r" (?:now|instead)$", "", _part(sentence, found, "text"))
    if "target" not in found.re.groupindex:
        return Command("update", text=text, target=topic_of(text), kind=kind_of(text))
    target, in_memory = _FROM_MEMORY.subn("", _part(sentence, found, "target"))
    target, of_memory = _MEMORY_OF.subn("", target)
    certain = bool(in_memory or of_memory or _NAMES_MEMORY.match(target))
    if not certain and found.re is _UPDATE_FORMS[1]:
        # "It's now Lyon" gives a value. "It's out of date" gives a reason for some work.
        if text.islower() and text.replace(" ", "").isalpha() and not _NEWS.search(sentence):
            return None
        certain = True
    elif not certain and len(text.split()) > 1 and kind_of(text) == "instruction":
        return None  # "Update the README to mention Docker."
    return Command("update", text=text, target=target, kind=kind_of(text), certain=certain)


def _without_scope(said: str) -> tuple[str, bool]:
    """The sentence without "just for this channel", unless that is part of what it states."""
    found = _CHANNEL_ONLY.search(said)
    if not found:
        return said, False
    before, after = said[: found.start()], said[found.end() :]
    if len(before.split()) > 4 and not re.search("just|only", found[0], re.I):
        return said, True
    rest = (before + after).lstrip(" ,:")
    return rest[_skip(_COURTESY, rest) :], True


def _skip(pattern: re.Pattern[str], said: str) -> int:
    found = pattern.match(straighten(said))
    return found.end() if found else 0


def _part(said: str, found: re.Match[str], group: str) -> str:
    """A group of a match on the straightened sentence, as the person typed it."""
    return said[slice(*found.span(group))].strip() if found[group] else ""
