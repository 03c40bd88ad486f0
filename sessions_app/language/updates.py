"""The text of a memory after an update command."""

from .commands.command import Command
from .commands.facts import verb_at
from .commands.grammar import LISTS, Said
from .lexicon import describes, shape_of
from .targets import named_by, wanted_by

_LINK = """<copula> now? called|named|based|allergic? <preposition>?, :, call me,
    live|lives|work|works <preposition>"""


def apply_update(old: str, command: Command) -> str:
    """The old fact with the new value in it, or else a new sentence without the old value."""
    said, value, target = Said.of(old), Said.of(command.text), Said.of(command.target)
    if len(value) > 2 and (value.opens("i|we") or value[1:].has("<copula>")):
        return command.text
    bare = value.without("<preposition>|the")
    if place := _shaped(said, bare) or _named(said, target):
        return old[: place.spans[0][0]] + bare.text + old[place.spans[-1][1] :]
    for head, link, stale in said.without(closing=".").cuts(_LINK):
        opening = said[: len(head) + len(link)]
        if stale and not stale.opens("not") and wanted_by(target.text) & named_by(opening.text):
            new = value.without("<preposition>") if link.closes("<preposition>") else value
            return f"{opening.text} {new.text}{old[stale.spans[-1][1] :]}"
    if target.has("preference"):
        return f"I prefer {value.text}"
    stated = f"{target.text} is" if target.opens("my|our|the") else ""
    return f"{LISTS['said_as'].get(target.text.lower(), stated)} {value.text}".strip()


def may_replace(old: str, command: Command) -> bool:
    """Whether the value is of the old one's kind: "sound more formal" is no email address."""
    said, value = Said.of(old).without(closing="."), Said.of(command.text)
    stale = said[verb_at(said) + 1 :].without("<preposition>|called|named|the")
    if stale and all(map(shape_of, stale.words)):
        return any(map(shape_of, value.words))
    is_vague = value.opens("a|an|more|less") or all(map(describes, value.words))
    return not (is_vague and value.text.islower() and not stale.text.islower())


def is_like_value(old: str, command: Command) -> bool:
    return bool(_shaped(Said.of(old), Said.of(command.text).without("<preposition>|the")))


def _shaped(said: Said, value: Said) -> Said | None:
    """The one host, if the value is a host, or the one time, if it is a time."""
    shape = shape_of(value.words[0]) if len(value) == 1 else ""
    places = [at for at, word in enumerate(said.words) if shape and shape_of(word) == shape]
    places += [len(left) - 1 for left, *_ in said.cuts("am|pm") if left[-1:].text.isdigit()]
    if len(places) != 1 or not shape or places[0] < verb_at(said):
        return None
    return said[places[0] : places[0] + 1 + said[places[0] + 1 :].opens("am|pm")]


def _named(said: Said, target: Said) -> Said | None:
    """ "Replace TypeScript with Go": the target is itself the old value."""
    for at in range(verb_at(said) + 1, len(said)):
        found = said[at : at + len(target)]
        # In "I prefer dark mode", "mode" names the setting, and "dark" would be left behind.
        if found.words == target.words and (not found.text.islower() or shape_of(found.text)):
            return None if target.opens("my|our|the") else found
    return None
