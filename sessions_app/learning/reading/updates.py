"""The text of a memory after an update command."""

import re

from .claims import parse_claim
from .commands import Command
from .lexicon import describes
from .values import shape_of
from .words import ARTICLES, COPULAS, PREPOSITIONS, content, phrases, words

_TOKEN = re.compile(r"[^\s,;()]*[^\s,;().!?]")
_LINKS = phrases("""(?:is|are)(?: called| named)?, (?:live|lives|based) in, works? (?:at|for|as),
    call me""")
_LINK = re.compile(rf"(?: {_LINKS}|:) ", re.I)
_PREFERENCE = re.compile(r"(?:my|the) (?:(.+) )?preference(?: (?:about|for|on) .+)?", re.I)
_ASKS = {"where i live": "I live in", "where i work": "I work at"}


def apply_update(old: str, command: Command) -> str:
    """The old text with the new value in it, or else a new sentence without the old value."""
    value = command.text.strip()
    if _is_statement(value):
        return value
    # With several statements in the text, a value of the right shape is the only safe place.
    return (
        _swap_shaped(old, value)
        or _swap_named(old, command.target, value)
        or _swap_complement(old, command.target, value)
        or _restate(command.target, value)
    )


def is_about(old: str, command: Command) -> bool:
    """Whether "Change X to Y" concerns this memory, and not some work that shares a word with it.

    "Change the colour to blue" is not about "My favourite colour is green".
    """
    claim, target, value = parse_claim(old), words(command.target), words(command.text)
    if not claim or not claim.subject:
        return bool({"my", "our", "i"}.intersection(target) or _swap_shaped(old, command.text))
    stale = content(list(claim.tokens[len(claim.subject) + 1 :]))
    shapes = {shape_of(word) for word in value} - {""}
    if stale and all(map(shape_of, stale)) and not shapes:
        return False
    if claim.names and command.text.islower() and _gives_no_name(claim.tokens, value):
        return False
    if target[:1] in (["my"], ["our"]) or set(content(list(claim.subject))) <= set(content(target)):
        return True
    return "number" not in shapes and bool(_swap_shaped(old, command.text))


def _gives_no_name(old: tuple[str, ...], value: list[str]) -> bool:
    """ "Change my name to bold", or to "a pseudonym"."""
    is_indefinite = value[:1] in (["a"], ["an"]) and {"a", "an"}.isdisjoint(old)
    return is_indefinite or all(map(describes, value))


def _is_statement(value: str) -> bool:
    tokens = words(value)
    return len(tokens) > 2 and (tokens[0] in ("i", "we") or bool(COPULAS.intersection(tokens[1:])))


def _swap_shaped(old: str, value: str) -> str:
    """Replace the one host with the new host, or the one time with the new time."""
    bare = [t for t in _TOKEN.findall(value) if t.lower() not in PREPOSITIONS | ARTICLES]
    shape = shape_of(bare[0].lower()) if len(bare) == 1 else ""
    places = [token for token in _TOKEN.finditer(old) if shape_of(token[0].lower()) == shape]
    if not shape or len(places) != 1:
        return ""
    start, end = places[0].span()
    return old[:start] + bare[0] + re.sub(r"^ [ap]m\b", "", old[end:], flags=re.I)


def _swap_named(old: str, target: str, value: str) -> str:
    """ "Replace TypeScript with Go": the target is itself the old value."""
    found = re.search(rf"(?<![\w.-]){re.escape(target)}(?![\w-])", old, re.I) if target else None
    link = _LINK.search(old)
    is_subject = found and (found.start() == 0 or (link and found.start() < link.end()))
    if not found or is_subject or words(target)[:1] in (["my"], ["the"], ["our"]):
        return ""
    # In "I prefer dark mode", "mode" names the setting, and "dark" would be left behind.
    is_name = not found[0].islower() or bool(shape_of(found[0]))
    return old[: found.start()] + value + old[found.end() :] if is_name else ""


def _swap_complement(old: str, target: str, value: str) -> str:
    """Keep "My manager is", and replace what follows."""
    link, claim = _LINK.search(old), parse_claim(old)
    if not link or not claim or claim.denied:
        return ""
    head, stale = old[: link.end()], old[link.end() :]
    if not claim.attribute and not set(content(words(target))) & set(content(words(head))):
        return ""
    preposition = stale.split(" ", 1)[0]
    if preposition in PREPOSITIONS and value.split(" ", 1)[0] not in PREPOSITIONS:
        head += f"{preposition} "
    elif value.split(" ", 1)[0] == head.split()[-1]:
        value = value.partition(" ")[2]
    return head + value + ("." if old.rstrip().endswith(".") else "")


def _restate(target: str, value: str) -> str:
    if opening := _ASKS.get(target.lower()):
        return f"{opening} {value}"
    if _PREFERENCE.fullmatch(target):
        return f"I prefer {value}"
    if re.match(r"(?:my|our|the) ", target, re.I):
        return f"{target} is {value}"
    return value
