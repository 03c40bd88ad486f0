"""Don't save that. What is off the record from the start is dealt with as it is stored."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from django.db.models import QuerySet

from sessions_app.actions.commands.asking import ask
from sessions_app.actions.commands.finding import taught_by
from sessions_app.actions.commands.forgetting import erase
from sessions_app.actions.commands.request import Outcome, Request
from sessions_app.actions.forgetting.withhold import withhold
from sessions_app.language.commands.answers import is_about_work, is_exercise
from sessions_app.language.commands.command import Command
from sessions_app.learning import queue
from sessions_app.models import Learning, Message

TO_RESUME = "Say “back on the record” to end that."
# A DM may be one session for years. "This chat" is what was said since the last such silence.
SILENCE = timedelta(hours=6)
MOST_IN_A_CHAT = 500
# "Any of that" is asked about for so many turns.
MOST_OF_THAT = 5


def unsay(request: Request, command: Command) -> Outcome | None:
    """Take back the speaker's last message, its reply, and all that they taught."""
    run = list(_runs(request, [request.previous])) if request.previous else []
    taught = taught_by(request, run)
    # After "Shall I save the draft?", "don't save that" is about the draft.
    is_loose = is_about_work(request.last_reply) or is_exercise(request.last_reply)
    is_loose |= bool(taught) and request.follows_another_chat
    if taught and (is_loose or not command.certain or not all(choice.sure for choice in taught)):
        return ask(request, taught, together=True)
    if not taught and (is_loose or not command.certain):
        return None
    if not taught and command.action == "forget":
        return _ask_which(request)
    _hide(run)
    done = erase(request, taught) if taught else Outcome("forget", "All right. I won't keep that.")
    runs = list(dict.fromkeys(m.run for m in _this_chat(request))) if command.several else []
    earlier = request.session.messages.filter(run__in=runs[1:MOST_OF_THAT])
    if runs and (more := taught_by(request, list(earlier))):
        lead = f"{done.reply}\nYou told me more just before."
        return replace(
            ask(request, more, lead=lead, together=True), action="forget", gone=done.gone
        )
    return done


def switch(request: Request, command: Command) -> Outcome:
    """The writer has already marked the message, and acts on the mark from there on."""
    match command.action:
        case "resume":
            return Outcome("remember", "All right. We're back on the record.")
        case "hush_next":
            reply = "All right. I won't keep your next message."
            # "Don't save this", alone, may point either way.
            earlier = [request.previous] if request.previous and not command.certain else []
            taught = taught_by(request, earlier)
            return (
                ask(request, taught, lead=reply, together=True)
                if taught
                else Outcome("forget", reply)
            )
        case "pause":
            return Outcome("forget", f"All right. I'll keep nothing from here on. {TO_RESUME}")
    said = list(_runs(request, _this_chat(request)))
    taught = taught_by(request, said)
    _hide(said)
    reply = "All right. I won't recall this chat."
    if command.action == "hush_chat":
        reply = f"All right. I'll keep nothing from this chat. {TO_RESUME}"
    if taught:
        return ask(request, taught, lead=f"{reply} I have already saved some of it.", together=True)
    return Outcome("forget", reply)


def _ask_which(request: Request) -> Outcome:
    reply = "Which memory should I forget? Say “forget that”, followed by what it says."
    return Outcome("clarify", reply)


def _this_chat(request: Request) -> list[Message]:
    message, session = request.message, request.session
    earlier = session.messages.filter(
        notebook=request.notebook,
        turn_of=message.speaker,
        position__range=(session.starts_after + 1, message.position - 1),
    )
    said = [message]
    for row in earlier.order_by("-position").only("run", "session", "created_at")[:MOST_IN_A_CHAT]:
        if said[-1].created_at - row.created_at > SILENCE:
            break
        said.append(row)
    return said[1:]


def _runs(request: Request, turns: Sequence[Message]) -> QuerySet[Message]:
    sessions, runs = {turn.session_id for turn in turns}, {turn.run for turn in turns}
    return request.session.channel.messages.filter(session__in=sessions, run__in=runs)


def _hide(messages: Sequence[Message]) -> None:
    withhold(messages)
    rows = Message.objects.filter(pk__in=[message.pk for message in messages])
    rows.filter(learning__in=queue.UNLEARNED).update(learning=Learning.NONE, learn_after=None)
