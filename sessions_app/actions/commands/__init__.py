"""Carries out what a person asks of memory in plain speech, and words the reply."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from memories.access import Actor
from memories.actions.writes.locking import one_write
from memories.errors import Conflict, Invalid, TooLarge
from memories.models import Notebook
from memories.recall.remains import Remains
from sessions_app.access import reach_of_command, reach_of_reply
from sessions_app.actions.commands import (
    answering,
    forgetting,
    keeping,
    listing,
    remembering,
    updating,
)
from sessions_app.actions.commands.request import Outcome, Request
from sessions_app.language.commands.command import Command
from sessions_app.models import Learning, Message, Session

__all__ = ["Outcome", "carry_out", "with_warnings"]


def carry_out(
    actor: Actor,
    notebook: Notebook,
    session: Session,
    message: Message,
    commands: Sequence[Command],
) -> list[Outcome]:
    """No outcome means that it was ordinary talk after all. The account must be locked.

    It may be undone and run again, so it changes nothing but rows and `message`.
    """
    request = Request(actor, notebook, session, message, commands)
    done = answering.answer(request) or [
        outcome for command in commands if (outcome := _attempt(request, command))
    ]
    outcomes = [Outcome.join(list(run)) for _, run in groupby(done, lambda each: each.action)]
    answering.await_answer(request, outcomes)
    # What is said beside "forget" or "update" may repeat the very thing that is to go.
    only_adds = all(c.action in ("remember", "narrow", "list", "private") for c in commands)
    if outcomes and not (commands and only_adds and request.has_other_words()):
        message.learning = Learning.NONE
    message.save(update_fields=["learning", "asked"])
    return outcomes


def with_warnings(outcomes: list[Outcome], notebook: Notebook, turn: Message) -> list[Outcome]:
    """Say where what was forgotten still stands. It reads the whole notebook, so hold no lock."""
    if not any(outcome.gone for outcome in outcomes):
        return outcomes
    remains = Remains(reach_of_reply(reach_of_command(notebook, turn.channel, turn)))
    return [
        replace(outcome, reply=f"{outcome.reply}\n{remains.warning(outcome.gone)}".strip())
        for outcome in outcomes
    ]


def _attempt(request: Request, command: Command) -> Outcome | None:
    try:
        with one_write():
            return _dispatch(request, command)
    except (Invalid, TooLarge, Conflict) as refusal:
        return Outcome("refused", f"I didn't save that. {refusal.message}")


def _dispatch(request: Request, command: Command) -> Outcome | None:
    match command.action:
        case "hush" | "private":
            return None  # The turn is for the model to answer.
        case "list":
            return listing.list_memories(request, command)
        case "unsay":
            return keeping.unsay(request, command)
        case "hush_next" | "hush_chat" | "unsay_chat" | "pause" | "resume":
            return keeping.switch(request, command)
        case _ if not request.reach.by_person:
            reply = "I can change my memory only for the person it belongs to."
            return Outcome("refused", reply) if command.certain else None
        case "remember" | "update" if request.is_paused:
            reply = f"I didn't save that, because this is off the record. {keeping.TO_RESUME}"
            return Outcome("refused", reply) if command.certain else None
        case "remember" if not command.text:
            return remembering.remember_previous(request, command)
        case "remember":
            return remembering.remember(request, command)
        case "narrow":
            return remembering.narrow(request, command)
        case "update":
            return updating.update(request, command)
        case "undo":
            return updating.undo(request)
        case "forget" if not command.target:
            return keeping.unsay(request, command)
        case "forget":
            return forgetting.forget(request, command)
        case "forget_all":
            return forgetting.ask_about_everything(command)
    raise ValueError(command.action)
