"""Builds the context that a turn would get, without the turn ever being said.

The message, and any channel or session that it needs, are made but never saved. They then take the
path that a real turn takes, so the two cannot differ. Nothing is stored, and nothing is use.
"""

from dataclasses import dataclass
from uuid import uuid4

from memories.access import Actor, Reach, check_channel, check_notebook
from memories.limits import MESSAGE_BYTES, check_text
from memories.models import Channel, Notebook
from sessions_app.access import reach_of
from sessions_app.actions.forgetting.sweeping import settle
from sessions_app.actions.sessions import last_position
from sessions_app.context.gather import gather
from sessions_app.context.prompt import Prompt, assemble
from sessions_app.models import Message, Role, Session


@dataclass(frozen=True)
class Rehearsal:
    reach: Reach
    prompt: Prompt


def rehearse(
    *,
    actor: Actor,
    notebook: Notebook,
    channel: Channel | None,
    text: str,
    guest: str = "",
    budget_tokens: int,
) -> Rehearsal:
    """With no channel, it is a new DM. `guest` is who asks, if the notebook's person does not."""
    check_notebook(actor, notebook)
    check_text(text, field="text", limit=MESSAGE_BYTES)
    if channel:
        check_channel(notebook, channel)
    else:
        channel = Channel(account=notebook.account, dm_agent=notebook.agent)
        channel.make_key()
    settle(notebook)
    session = _session(notebook, channel)
    position, speaker = last_position(channel) + 1, guest or notebook.person
    turn = Message(
        channel=channel,
        session=session,
        notebook=notebook,
        agent=notebook.agent,
        role=Role.USER,
        position=position,
        run=position,
        speaker=speaker,
        turn_of=speaker,
        by_person=not guest,
        thread=session.thread,
        in_history=True,
    )
    turn.content, turn.details = text, {}
    reach = reach_of(notebook, channel, turn)
    material, _ = gather(reach, session, turn, budget=budget_tokens)
    return Rehearsal(reach, assemble(material, budget_tokens))


def _session(notebook: Notebook, channel: Channel) -> Session:
    """The one that a top-level message would join, or start."""
    agent = notebook.agent
    thread = uuid4().hex if agent.thread_scoped_sessions and not channel.is_dm else ""
    if session := channel.sessions.filter(agent=agent, thread=thread).first():
        return session
    session = Session(agent=agent, channel=channel, thread=thread)
    session.summary = ""
    return session
