"""Find the commands in a message."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise

from memories.text.credentials import credential_spans, find_credential

from ..gates import is_taken_back, opens_fiction
from ..quoting import HIDDEN, hide_borrowed
from ..sentences import sentences, trim
from .command import Command
from .forgetting import read_forget
from .grammar import Said
from .keeping import read_keeping
from .listing import read_list
from .remembering import read_remember, read_standing_order
from .scoping import without_everywhere, without_scope
from .updating import read_update

# A command is looked for near the start, and may carry a memory of the largest size.
_MOST_SENTENCES = 40
_MOST_CHARACTERS = 70_000
_LONGEST_REQUEST = 400  # In words. Only what is to be remembered can be longer.
Edges = list[tuple[int, int]]
_PRIVATE = re.compile(r"<private\b.*?(?:</private\s*>|\Z)", re.I | re.S)


def parse_commands(text: str) -> list[Command]:
    """The commands in the person's own words, in order."""
    return split_commands(text)[0]


def split_commands(text: str) -> tuple[list[Command], str]:
    """The commands, and the words beside them that may be learned from."""
    public = _PRIVATE.sub(lambda found: HIDDEN * (len(found[0]) - 1) + "\n", text)
    hushed = [Command("private")] if public != text else []
    head = public[:_MOST_CHARACTERS]
    own = hide_borrowed(head)
    edges = list(pairwise([0, *(end for _, end in sentences(own))]))
    found = dict(_commands(head, own, edges[:_MOST_SENTENCES]))
    commands = [command for group in found.values() for command in group]
    if keeping := _keeping(public, own, edges):
        at, command = keeping
        forgets = [c for c in commands if c.action == "forget" and c.target]
        kept = [c for n in found for c in found[n] if n < at - 1 or c in forgets]
        return [*kept, command] if command.action != "resume" else [command], ""
    if narrow := [command for command in commands if command.action == "narrow"]:
        commands = _scoped([c for c in commands if c not in narrow] or narrow, narrow[0].channel)
    told = [command.text for command in commands if command.certain and command.text]
    read = "\n\n".join([head, *told]) if commands else ""
    if secrets := [read[start:end] for start, end in credential_spans([read])[0]]:
        # Cut from its label, a secret would pass for a fact. The whole text is refused instead.
        refused = Command("remember", text=read)
        kept = [refused if _tells_any(command, secrets) else command for command in commands]
        return hushed + list(dict.fromkeys(kept)), ""
    done = {edges[at] for at in found if any(command.certain for command in found[at])}
    rest = ("\n" if (a, b) in done or _is_told(head[a:b], told) else own[a:b] for a, b in edges)
    return hushed + commands, "".join(rest) if commands else public


def _tells_any(command: Command, secrets: list[str]) -> bool:
    """Whether it would save one of them, or the label that stands before one."""
    is_label = find_credential(f"{command.text}\n{secrets[0]}") and not find_credential(secrets[0])
    return command.certain and bool(is_label or any(each in command.text for each in secrets))


def _is_told(sentence: str, told: list[str]) -> bool:
    bare = trim(sentence).rstrip(".!;")
    return any(bare in text or (" " in text and text in bare) for text in told)


def _keeping(text: str, own: str, edges: Edges) -> tuple[int, Command] | None:
    read = [*enumerate(edges)][:_MOST_SENTENCES] + [*enumerate(edges)][_MOST_SENTENCES:][-5:]
    for index, (start, end) in read:
        said = Said.of(trim(own[start:end][:300] + own[start:end][300:][-300:]).rstrip("?"))
        if command := read_keeping(said, own[:start][-600:], own[end : end + 600]):
            return index, command
    # The first and last words may be the person's own, though the rest is pasted.
    start = max((start for start, _ in sentences(text[-300:])), default=0)
    is_unread = len(text) > len(own) or own.rstrip().endswith(HIDDEN)
    last = read_keeping(Said.of(text[-300:][start:]), "I", "") if is_unread else None
    is_headed = own.startswith(HIDDEN) and Said.of(text[:60]).opens("<tag>|<in_secret>")
    is_asked = is_headed or (last and last.action != "resume")
    return (len(edges), Command("hush")) if is_asked else None


def _commands(text: str, own: str, edges: Edges) -> Iterator[tuple[int, list[Command]]]:
    said = [text[start:end].strip() for start, end in edges]
    told: list[str] = []
    plain = 0  # Sentences so far that were no command.
    for index, (start, end) in enumerate(edges):
        if opens_fiction(trim(own[start:end])):
            return
        before = trim(said[index - 1]) if index else ""
        wrapped = said[index][:1].islower() and Said.of(before[-40:]).closes("<unfinished>")
        if _is_told(said[index], told) or wrapped or is_taken_back(text[end:]):
            continue
        if trim(own[start:end]).startswith(HIDDEN):
            plain += 1
            continue
        following = trim(said[index + 1][:600]) if index + 1 < len(said) else ""
        sentence, labelled = _addressed(said[index])
        found = [c for s in _requests(sentence) for c in _read(s, before, following, text[end:])]
        if not found and HIDDEN not in own[start:end] and not sentence.text.endswith("?"):
            order, scope = without_scope(sentence.without("<courtesy>", "<thanks>"))
            found = _scoped(read_standing_order(order), scope)
        # Under a heading, or deep in a text, it may be a line of something pasted.
        labelled = labelled or Said.of(before[-300:]).has("<example>")
        if labelled or plain > 2 or (plain and "\n" in text[: start + 1].lstrip()):
            doubt = partial(replace, certain=False, doubted=True)
            found = [doubt(c) if c.action in ("forget", "update") else c for c in found]
        told += [command.text for command in found if command.certain and command.text]
        plain += not found and len(trim(said[index])) > 3
        if found:
            yield index, found
        elif plain > 12:
            return


def _addressed(sentence: str) -> tuple[Said, bool]:
    """The sentence less the agent's name, and whether that may be a label: "Example: forget"."""
    # The opening stars of "**Remember** that" are trimmed as a list's would be.
    bare = trim(sentence).removeprefix("/")
    said = Said.of(bare.replace("**", "", 1) if sentence.startswith("**") else bare)
    is_greeted = Said.of(sentence[:8]).opens("hey|hi|hello") and said[1:].opens("remember|forget")
    if said.opens("<no_name>|<courtesy>") or not (said[1:].opens("~|:") or is_greeted):
        return said, False
    return said[1:].without("~|:"), said[1:].opens(":") > 0


def _requests(said: Said) -> list[Said]:
    """ "Forget my gym and remember that I swim" is two."""
    for left, _, right in said.cuts("<and_then>") if len(said) < _LONGEST_REQUEST else ():
        first, is_next = left.without("<courtesy>"), right.opens("remember|forget|update|unlearn _")
        if is_next and first.equals("forget that|it"):  # It only turns the talk.
            return [right]
        if is_next and len(right) > 2 and first.opens("remember|forget|update|change|delete _ _"):
            return [left, *_requests(right)]
        if first.opens("update|change") and left.has("to") and right.opens("my|our|the _ _? to _"):
            return [left, *_requests(Said.of(f"{first[:1].text} {right.text}"))]
    return [said]


def _read(sentence: Said, before: str, following: str, rest: str) -> list[Command]:
    said = sentence.without("<courtesy>")
    # "Could you remember that...?" is a request, and "Remember that bug?" is not.
    asks = said.text.endswith("?") and not sentence[: len(sentence) - len(said)].has("you|please")
    said = Said.of(said.text.rstrip("?")).without(closing="<thanks>")
    first, request, _ = said.partition("~|: so|and|but? <request>, so|and|but <request>")
    if (listing := read_list(said)) or (asks and not (request and len(first) > 1)):
        return listing
    said = first if asks else said
    # In "Just this channel", the first word is no courtesy.
    left, name = without_scope(Said.of(sentence.text.rstrip("?")).without(closing="<thanks>"))
    if name is not None and not left:
        return _scoped([Command("narrow")], name)
    told, scope = without_scope(said)
    bare = without_everywhere(told)
    found = _scoped(read_remember(bare, before, rest), scope)
    found = [replace(command, everywhere=bare is not told) for command in found]
    if found or len(said) > _LONGEST_REQUEST:
        return found
    return read_forget(said, following, moves_on=asks) or read_update(said, following)


def _scoped(commands: list[Command], scope: str | None) -> list[Command]:
    return [replace(c, channel_only=scope is not None, channel=scope or "") for c in commands]
