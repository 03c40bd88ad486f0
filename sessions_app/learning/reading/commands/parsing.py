"""Find the sentence of a message that is a command."""

import re
from collections.abc import Iterator

from ..gates import opens_fiction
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
_NAME_FIRST = form(r"(?!(?:remember|forget)\b)\w{1,20}[,:] ")
_GREETED_NAME = form(r"\s*(?:hey|hi|hello) (?!(?:i|we|you|they|never|not|do|don't)\b)(\w+ )")


def parse_command(text: str) -> Command | None:
    """The first command in the person's own words, if there is one."""
    text = text[:_MOST_CHARACTERS]
    own = hide_borrowed(text)
    spans = list(sentences(own))
    said = [text[start:end].strip() for start, end in spans]
    for index, (start, end) in enumerate(spans[:_MOST_SENTENCES]):
        if opens_fiction(trim(own[start:end])):
            break
        if trim(own[start:end]).startswith(HIDDEN):
            continue
        around = Surroundings(
            message=text,
            before=trim(said[index - 1]) if index else "",
            after=said[index + 1 :],
            rest=text[end:],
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


def _read(said: str, around: Surroundings) -> Command | None:
    request = without_courtesy(said)
    # "Could you remember that...?" is a request, and "Remember that bug?" is not.
    is_polite = re.search(r"\b(?:you|u|please)\b", said.removesuffix(request), re.I)
    asks = said.endswith("?") and not is_polite
    said = _THANKS.sub("", request.rstrip(".!?。！ "))
    if listing := read_list(said):
        return listing
    if asks and len(parts := clauses(said)) > 1:
        said, asks = parts[0], False
    if asks:
        return None
    return (
        read_remember(said, around)
        or read_forget(said, around.message)
        or read_update(said, around.after)
        or (None if around.borrows else read_standing_order(said))
    )
