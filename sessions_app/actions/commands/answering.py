"""Takes the person's next message as the answer to a question about memory."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from memories.actions.writes.locking import one_write
from memories.errors import Conflict, Invalid, TooLarge
from sessions_app.actions.commands import forgetting, updating
from sessions_app.actions.commands.asking import ask, text_of
from sessions_app.actions.commands.request import Choice, Outcome, Request
from sessions_app.actions.forgetting.withhold import withhold
from sessions_app.language.commands.answers import confirms, is_relayed, names_the_act, read_answer
from sessions_app.language.commands.parsing import parse_commands
from sessions_app.models import Message


def await_answer(request: Request, outcomes: Sequence[Outcome]) -> None:
    """Note on the message what its reply offers. It is not saved."""
    if (
        asking := [outcome for outcome in outcomes if outcome.choices]
    ) and not request.message.asked:
        question = Outcome.join(asking)
        request.message.asked = _stored(question, request.message)


def answer(request: Request) -> list[Outcome]:
    """No outcome if nothing was asked, or if this is no answer to it."""
    previous = request.previous
    if not (request.reach.by_person and previous and (asked := previous.asked)):
        return []
    loaded = [_loaded(request, stored) for stored in asked["choices"]]
    options = [text_of(choice) if choice else "" for choice in loaded]
    picked = read_answer(request.message.content, options)
    # The application may have shown something else, and "yes" would then answer that.
    if picked is None or not is_relayed(request.last_reply, options):
        return []
    if not picked:
        return [Outcome("refused", "All right. I've changed nothing.")]
    # Neither "forget everything" sent twice nor a mere "ok" is enough for that.
    is_total = any(choice and choice.action == "forget_all" for choice in loaded)
    if is_total and not confirms(request.message.content):
        return []
    first = request.session.channel.messages.get(pk=asked["message"])
    chosen = loaded if picked is True else [loaded[at] for at in picked]
    choices = [choice for choice in chosen if choice]
    if len(choices) < len(chosen) or first.redacted:
        return [Outcome("refused", "That has changed since I asked, so I've left it alone.")]
    is_harmless = all(choice.action == "remember" for choice in choices)
    if request.follows_another_chat and not (is_harmless or names_the_act(request.message.content)):
        request.message.asked = asked
        verb = "update" if choices[0].action in updating.ACTIONS else "forget"
        reply = f"I changed nothing. If that answers my question in another chat, add “{verb}”"
        return [Outcome("clarify", f"{reply}, as in “Yes, {verb} it” or “{verb} the first”.")]
    if picked is True and len(choices) > 1 and not asked["together"]:
        again = ask(request, choices)
        request.message.asked = _stored(again, first)
        return [again]
    try:
        with one_write():
            return _act(request, first, choices)
    except (Invalid, TooLarge, Conflict) as refusal:
        return [Outcome("refused", f"I didn't save that. {refusal.message}")]


def _act(request: Request, first: Message, choices: list[Choice]) -> list[Outcome]:
    """`first` holds the command, and so the new value."""
    asking = replace(request, message=first, commands=parse_commands(first.content))
    outcomes = [updating.apply(asking, c) for c in choices if c.action in updating.ACTIONS]
    if choices[0].action == "forget_all":
        outcomes.append(forgetting.erase_everything(request))
    elif erased := [choice for choice in choices if choice.action in ("forget", "revert")]:
        outcomes.append(forgetting.erase(request, erased))
        # The command and the question both tell of it.
        runs = {first.run, request.previous.run if request.previous else first.run}
        withhold(request.session.channel.messages.filter(position__gte=first.run, run__in=runs))
    return outcomes


def _stored(question: Outcome, first: Message) -> dict[str, Any]:
    choices = [
        {
            "action": choice.action,
            "memory": choice.memory and [str(choice.memory.pk), choice.memory.version],
            "parts": list(choice.parts),
            "versions": list(choice.versions),
            "command": choice.command,
        }
        for choice in question.choices
    ]
    return {"message": str(first.pk), "together": question.together, "choices": choices}


def _loaded(request: Request, stored: dict[str, Any]) -> Choice | None:
    """None if its memory has been changed or forgotten since."""
    if not stored["memory"]:
        return Choice(**stored)
    pk, version = stored["memory"]
    memory = request.notebook.memories.filter(pk=pk, version=version).first()
    return replace(Choice(**stored), memory=memory) if memory else None
