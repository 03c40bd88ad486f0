"""Update the staging URL, it's now staging2.example.com. And: undo that."""

from dataclasses import replace

from memories.actions.attributes import Citation, cite
from memories.actions.revise import go_back, revise
from memories.models import Memory, Origin, State
from sessions_app.actions.commands.asking import ask, text_of
from sessions_app.actions.commands.finding import find, taught_by
from sessions_app.actions.commands.forgetting import erase
from sessions_app.actions.commands.remembering import remember
from sessions_app.actions.commands.request import Choice, Outcome, Request, quote
from sessions_app.language.commands.answers import is_exercise
from sessions_app.language.commands.command import Command
from sessions_app.language.commands.facts import items, parts_of
from sessions_app.language.revisions import Change, compare
from sessions_app.language.updates import apply_update, is_like_value, may_replace
from sessions_app.learning.lateness import said_after
from sessions_app.learning.neighbours import neighbours
from sessions_app.learning.sources import to_remember

ACTIONS = ("update", "undo", "remember")


def update(request: Request, command: Command) -> Outcome | None:
    index = request.commands.index(command)
    found = find(request, command, "update") if command.target else _overturned(request, command)
    found = [replace(choice, command=index) for choice in found]
    if not command.certain:
        found = [choice for choice in found if may_replace(text_of(choice), command)]
    if not found:
        return _offer_to_save(request, command, index) if command.certain else None
    is_own = command.target.casefold().startswith(("my ", "our "))
    sure = [choice for choice in found if choice.sure]
    if len(sure) == 1 and (is_own or len(found) == 1):
        is_list = len(items(text_of(sure[0]))) > 1
        # "Replace Vim with Emacs" names a value, which a piece of work may hold too.
        is_work = not command.certain and command.target in text_of(sure[0]).rstrip(".").split()[2:]
        if not (is_list or is_work or command.doubted or is_exercise(request.last_reply)):
            return apply(request, sure[0])
    # "Change the colour to blue" is work, though a favourite colour is known.
    is_near = sure or is_own or len(found) > 1 or is_like_value(text_of(found[0]), command)
    return ask(request, found) if command.certain or is_near else None


def undo(request: Request) -> Outcome | None:
    """Unless a command made the change, "undo that" is as likely to be about the work."""
    previous = request.previous
    if not previous or not (taught := taught_by(request, [previous])):
        return None
    choices = [replace(c, action="undo") if c.action == "revert" else c for c in taught]
    is_sure = all(c.sure and c.memory and c.memory.origin == Origin.COMMAND for c in choices)
    if not is_sure or request.follows_another_chat:
        return ask(request, choices, together=True)
    outcomes = [apply(request, c) if c.action == "undo" else erase(request, [c]) for c in choices]
    return Outcome.join(outcomes)


def apply(request: Request, choice: Choice) -> Outcome:
    old, message = choice.memory, request.message
    if old and choice.action == "undo":
        return _report(request, old, go_back(actor=request.actor, memory=old))
    command = request.commands[choice.command]
    if old is None:
        return remember(request, replace(command, text=apply_update("", command)))
    stale = text_of(choice)
    fresh = to_remember(
        replace(command, text=apply_update(stale, command)), message, evidence=""
    ).text
    if refusal := request.refuse_replay(fresh):
        return refusal
    if said_after(message, old):
        return Outcome("refused", "I didn't change that, because I know something more recent.")
    if choice.parts and stale not in old.text:
        kept = [part for at, part in enumerate(parts_of(old.text)) if at not in choice.parts]
        text = ". ".join([*kept, fresh])
    else:
        text = old.text.replace(stale, fresh, 1)
    memory = revise(
        actor=request.actor,
        memory=old,
        text=text,
        origin=Origin.COMMAND,
        observed_at=old.observed_at if text == old.text else message.sent_at,
    )
    openly = message.overheard and old.said_openly
    cite(memory, Citation(message.pk, request.evidence(command.text), openly))
    return _report(request, old, memory)


def _report(request: Request, old: Memory, memory: Memory) -> Outcome:
    # The old value is not repeated, or the reply would bring it into later contexts.
    now = f" It now says: {quote(memory.text)}" if request.may_show(memory) else ""
    return Outcome(
        "update", f"{'No change' if old.text == memory.text else 'Updated'}.{now}", [memory]
    )


def _overturned(request: Request, command: Command) -> list[Choice]:
    """What a whole statement, as in "Update your memory: Bob owns billing", replaces."""
    known = [m for m in neighbours(request.reach, command.text) if m.state == State.ACTIVE]
    changes = {m: compare(f"{command.text} now", m.text) for m in known if not m.outdated_by_id}
    # Whatever is less than sure is saved beside it, and marks it.
    return [Choice("update", m, sure=True) for m in changes if changes[m] == Change.SURE]


def _offer_to_save(request: Request, command: Command, index: int) -> Outcome:
    if not command.target:
        return remember(request, command, is_news=True)
    reply = (
        "I have no such memory, so there was nothing to update. "
        f"Should I remember this? Say yes or no.\n- {quote(apply_update('', command))}"
    )
    return Outcome("clarify", reply, choices=[Choice("remember", command=index)])
