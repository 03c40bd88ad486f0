"""Takes in a request to /v1: finds its chat, stores what is new, and carries out its commands."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace

from memories.access import Actor
from memories.actions.writes.collisions import rerun_on_collision
from memories.actions.writes.locking import writing
from memories.models import Channel, Notebook
from sessions_app.actions.drafts import Draft
from sessions_app.actions.editing import withdraw
from sessions_app.actions.messages import post_messages
from sessions_app.actions.names import names_heard, with_names
from sessions_app.chat.v1.finding_chat import find_chat, same_turns, with_marks
from sessions_app.chat.v1.places import is_in_a_chat, place_of
from sessions_app.chat.v1.resent import Exchange
from sessions_app.chat.v1.storing import Reception, is_withdrawn
from sessions_app.language.commands.parsing import parse_commands
from sessions_app.models import Message, Role, Session

# The name of the system message that keeps a command's outcome, for when its turn is retried.
OUTCOME = "memory_command"
NOT_SAVED_AGAIN = (
    "I have not saved that. This very message was sent before, and what it said was forgotten "
    "since. To have it saved again, say it in other words."
)
# Requests with no user message store nothing, so they share one empty chat.
NO_CHAT = "none"


@dataclass(frozen=True)
class Intake:
    session: Session
    # None when nobody has asked anything, as with a system message alone.
    turn: Message | None
    # The chat's id, or the thread in a named channel.
    thread: str = ""
    # What to tell the person, if the turn was a memory command.
    outcome: str = ""


def take_in(
    *,
    actor: Actor,
    notebook: Notebook,
    channel: Channel | None,
    exchanges: Sequence[Exchange],
    speaker: str = "",
    thread: str = "",
    after: Message | None = None,
    resends: bool = False,
) -> Intake:
    """The last exchange is the one to answer. With no channel, `thread` is the chat's id.

    `after` is the turn that the client says they follow. If it always `resends` a chat's history,
    a lone message is the chat's first.
    """
    if after and not (channel or thread):
        channel, thread = None if is_in_a_chat(notebook, after) else after.channel, after.thread
    exchanges = with_marks(notebook, exchanges, chain=(after and after.chain_mark) or "")
    reception, turn = _receive(
        actor, notebook, channel, exchanges, speaker, thread, after=after, resends=resends
    )
    session = reception.session
    if reception.edited:
        withdraw(actor=actor, notebook=notebook, turn=reception.edited)
    outcomes = [outcome for stored in reception.stores for outcome in stored.finish().commands]
    told = "\n".join(outcome.reply for outcome in outcomes)
    if turn and told:
        quoted = tuple(m.pk for o in outcomes if o.action != "forget" for m in o.memories)
        post_messages(
            actor=actor,
            notebook=notebook,
            session=session,
            drafts=[Draft(Role.SYSTEM, told, name=OUTCOME, recalled=quoted)],
            reply_to=turn,
            follow_up=False,
        )
    elif turn and reception.is_resent:
        told = _earlier_outcome(reception, turn, exchanges[-1])
    return Intake(session, turn, reception.thread if channel is None else session.thread, told)


@rerun_on_collision
def _receive(
    actor: Actor,
    notebook: Notebook,
    channel: Channel | None,
    exchanges: Sequence[Exchange],
    speaker: str,
    thread: str,
    *,
    after: Message | None,
    resends: bool,
) -> tuple[Reception, Message | None]:
    # Under the lock, so that a request and its retry cannot both find their turn new.
    with writing(actor, notebook):
        is_chat, copy_of, found, session = channel is None, None, None, None
        asked = [exchange.asked for exchange in exchanges if exchange.asked]
        if channel is None:
            found = None if thread else find_chat(notebook, exchanges)
            if not (thread := found.turn.thread if found else thread):
                thread = uuid.uuid4().hex if asked else NO_CHAT
                copy_of = _withdrawn_opening(notebook, exchanges)
            channel, heard, session = place_of(
                actor, notebook, thread, asked=asked, speaker=speaker
            )
        else:
            heard = names_heard(notebook, asked, channel.messages.all())
        exchanges = _with_speakers(exchanges, heard, speaker)
        if exchanges and exchanges[-1].asked:
            speaker = exchanges[-1].asked.speaker
        reception = Reception(
            actor,
            notebook,
            channel,
            speaker=speaker,
            thread=thread,
            is_chat=is_chat,
            session=session,
        )
        if found and session and found.turn.session_id == session.pk:
            reception.stored.know(found.turn, found.replies)
        after = after if after and after.channel_id == channel.pk else None
        return reception, reception.take(exchanges, copy_of=copy_of, after=after, resends=resends)


def _with_speakers(exchanges: Sequence[Exchange], heard: str, speaker: str) -> list[Exchange]:
    """`speaker` is the client's word on the last message, which outranks its name."""
    told = []
    for exchange in exchanges:
        if asked := exchange.asked:
            asked = replace(asked, speaker=speaker) if exchange is exchanges[-1] else asked
            exchange = replace(exchange, asked=with_names([asked], heard)[0])
        told.append(exchange)
    return told


def _withdrawn_opening(notebook: Notebook, exchanges: Sequence[Exchange]) -> Message | None:
    """Regenerating a chat's first answer sends its question alone, just as a new chat does."""
    if len(exchanges) != 1 or exchanges[0].replies:
        return None
    twins = (turn for turn in same_turns(exchanges[0]) if is_in_a_chat(notebook, turn))
    return next((twin for twin in twins if is_withdrawn(twin, exchanges[0])), None)


def _earlier_outcome(reception: Reception, turn: Message, exchange: Exchange) -> str:
    for note in reception.stored.replies_to(turn):
        if note.role == Role.SYSTEM and note.details.get("name") == OUTCOME:
            return note.content
    is_command = exchange.asked and parse_commands(exchange.asked.content)
    return NOT_SAVED_AGAIN if is_command and is_withdrawn(turn, exchange) else ""
