"""Find the sentence of a message that is a command."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from ..gates import is_taken_back, opens_fiction
from ..quoting import HIDDEN, hide_borrowed
from ..sentences import clauses, sentences, trim
from ..words import phrases, straighten
from .command import (
    Command,
    Surroundings,
    form,
    without_courtesy,
)
from .forgetting import read_forget
from .listing import read_list
from .remembering import read_remember, read_standing_order
from .updating import read_update

# A command is looked for near the start, and may carry a memory of the largest size.
_MOST_SENTENCES = 12
_MOST_CHARACTERS = 70_000

_THANKS = form(rf",? {phrases('please, pls, thanks, thank you, for me, ok, okay, will you')}$")
# The opening stars of "**Remember** that" are trimmed as a list's would be.
_EMPHASISED = form(r"^([\w ]{1,20}:?)\*{1,2}(?=[ :])")
_NAME_FIRST = form(r"(?!(?:remember|forget|temporarily|briefly)\b)\w{1,20}[,:] ")
_LABELLED = form(r"\w{1,20}: ")
# A line that was wrapped after one of these goes on, as in "Please don't" and "forget my name".
_UNFINISHED = form(phrases("\\w+n't, dont, not, never, ever, to, i, we, always, often") + "$")
_GREETED_NAME = form(r"\s*(?:hey|hi|hello) (?!(?:i|we|you|they|never|not|do|don't)\b)(\w+ )")


def parse_command(text: str) -> Command | None:
    """The first command in the person's own words, if there is one."""
    return next((command for command, _ in _commands(text[:_MOST_CHARACTERS])), None)


def split_commands(text: str) -> tuple[list[tuple[Command, str]], str]:
    """Each command with its sentence, and the person's words that no command takes up."""
    found = list(_commands(text[:_MOST_CHARACTERS]))
    if not found:
        return [], text
    own = hide_borrowed(text[:_MOST_CHARACTERS])
    return found, "".join(
        "\n" if _is_taken(text[start:end].strip(), found) else own[start:end]
        for start, end in pairwise([0, *(end for _, end in sentences(own))])
    )


def _is_taken(sentence: str, found: list[tuple[Command, str]]) -> bool:
    bare = trim(sentence).rstrip(".!;")
    certain = [(command, said) for command, said in found if command.certain]
    return any(sentence == said or (bare and bare in command.text) for command, said in certain)


def _commands(text: str) -> Iterator[tuple[Command, str]]:
    own = hide_borrowed(text)
    spans = list(sentences(own))
    said = [text[start:end].strip() for start, end in spans]
    found: list[tuple[Command, str]] = []
    for index, (start, end) in enumerate(spans[:_MOST_SENTENCES]):
        if opens_fiction(trim(own[start:end])):
            break
        if trim(own[start:end]).startswith(HIDDEN) or _is_taken(said[index], found):
            continue
        if is_taken_back(text[end:]):
            continue
        if index and said[index][0].islower() and _UNFINISHED.search(straighten(said[index - 1])):
            continue
        around = Surroundings(
            message=text,
            before=trim(said[index - 1]) if index else "",
            after=said[index + 1 :],
            rest=text[end:],
            borrows=HIDDEN in own[start:end],
        )
        readings = (_read(sentence, around) for sentence in _readings(said[index]))
        if command := next(filter(None, readings), None):
            # "Example: forget my name" has the same form as "Scout: forget my name".
            label = _LABELLED.match(trim(said[index]))
            if command.action == "forget" and label and label[0].lower() != "forget: ":
                command = replace(command, certain=False)
            found.append((command, said[index]))
            yield found[-1]


def _readings(sentence: str) -> Iterator[str]:
    """The sentence, then the same without a first word that may be the agent's name."""
    trimmed = _EMPHASISED.sub(r"\1", trim(sentence).removeprefix("/"))
    yield trimmed
    if name := _NAME_FIRST.match(trimmed):
        yield trimmed[name.end() :]
    elif name := _GREETED_NAME.match(straighten(sentence)):
        yield trimmed.removeprefix(name[1])


def _read(said: str, around: Surroundings) -> Command | None:
    request = without_courtesy(said)
    # "Could you remember that...?" is a request, and "Remember that bug?" is not.
    is_polite = re.search(r"\b(?:you|u|please)\b", said.removesuffix(request), re.I)
    asks = said.endswith("?") and not is_polite
    said = _THANKS.sub("", request.rstrip(".!?。！ "))
    if listing := read_list(said):
        return listing
    if asks:
        said, *question = clauses(said)
        if not question:
            return None
    return (
        read_remember(said, around)
        or read_forget(said, around, moves_on=asks)
        or read_update(said, around.after)
        or (None if around.borrows else read_standing_order(said))
    )
