"""A signed-in person speaks in a channel: to which agent, and under which speaker id.

The speaker id decides whether a turn reaches an agent's private memory. To their own agent a person
is the notebook's person. To anybody else's they are a guest, whatever they are called.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from memories.access import Actor, channels_seen_by, find
from memories.actions.notebooks import open_notebook
from memories.errors import Conflict, NotFound
from memories.limits import MESSAGE_BYTES, check_text
from memories.models import Agent, Channel, Notebook, Owner, Via
from sessions_app.actions.commands import Outcome
from sessions_app.actions.drafts import Draft
from sessions_app.actions.messages import post_messages
from sessions_app.actions.sessions import open_session
from sessions_app.guests import APART, GUEST
from sessions_app.models import Message, Role, Session

# Any name, and what may stand between the names that a message opens with.
ANYBODY = r"\w[\w.@+-]*"
BETWEEN = r"(?:[\s,&]|and\b)*+"
ANSWERED = "That message has been answered already."


@dataclass(frozen=True)
class Said:
    message: Message
    # False when it was a memory command, which has its reply, or was meant for somebody else.
    needs_answer: bool


def say(
    *, person: Owner, channel: Channel, text: str, thread: str = "", to: UUID | None = None
) -> Said:
    """It is filed under the first agent that it addresses, or else `to`, or else the first."""
    check_text(text, field="text", limit=MESSAGE_BYTES)
    channel = find(channels_seen_by(person), channel.pk, what="channel")
    if channel.account.user_id:
        raise Conflict("This is an end user's conversation. You can read it, but not speak in it.")
    agents = sorted(agents_in(channel, person), key=lambda agent: agent.pk != to)
    if not agents:
        raise Conflict("No agent is in this channel. Add one under Members.")
    named = addressed(text, agents)
    if to and not named and agents[0].pk != to:
        raise Conflict("That agent is no longer in this channel.")
    aside = is_aside(text, channel, agents)
    # The person's own, if it is among them, since another's would take them for a guest.
    agent = min(named or agents[:1], key=lambda agent: agent.owner_id != person.pk)

    actor = Actor(Via.PAGE, agent.owner, agent)
    notebook, session = _join(agent, channel, thread)
    said = Draft(Role.USER, text, speaker_id(person, notebook), thread)
    # "@sam forget the old plan" is no command, and teaches nothing.
    posted = post_messages(
        actor=actor, notebook=notebook, session=session, drafts=[said], history=aside
    )
    [message] = posted.messages
    if replies := [_reply(outcome) for outcome in posted.commands]:
        post_messages(
            actor=actor, notebook=notebook, session=session, drafts=replies, reply_to=message
        )
    return Said(message, needs_answer=not (aside or replies))


def agents_in(channel: Channel, person: Owner) -> list[Agent]:
    """The person's own come first."""
    agents = channel.agents.filter(retired_at=None).select_related("owner").order_by("name")
    return sorted(agents, key=lambda agent: agent.owner_id != person.pk)


def addressed(text: str, agents: Sequence[Agent]) -> list[Agent]:
    """Those among the @names that it opens with. If it opens with none, the first named in it."""
    # Of "scout" and "scout two", the longer name wins.
    names = sorted((re.escape(agent.name) for agent in agents), key=len, reverse=True)
    known = rf"(?:{'|'.join(names)})(?![\w-])"
    opening = re.compile(rf"{BETWEEN}@({known}|{ANYBODY})", re.IGNORECASE)
    said, at = [], 0
    while match := opening.match(text, at):
        said.append(match[1])
        at = match.end()
    if not said and (match := re.search(rf"(?<!\w)@({known})", text, re.IGNORECASE)):
        said = [match[1]]
    by_name = {agent.name.casefold(): agent for agent in reversed(agents)}
    return [by_name[name] for name in dict.fromkeys(map(str.casefold, said)) if name in by_name]


def is_aside(text: str, channel: Channel, agents: Sequence[Agent]) -> bool:
    """Whether it is addressed only to somebody who is no agent here. A DM has nobody else."""
    opens_with_a_name = re.match(rf"{BETWEEN}@\w", text, re.IGNORECASE)
    return bool(opens_with_a_name) and not channel.is_dm and not addressed(text, agents)


def speaker_id(person: Owner, notebook: Notebook) -> str:
    host = notebook.agent.owner
    if host.pk == person.pk:
        return notebook.person
    # Each of the host's notebooks trusts this message's speaker, so it may be none of theirs.
    speaker = GUEST.format(person.username)
    while (
        host.agents.filter(owner_speaker=speaker).exists()
        or host.accounts.filter(user_id=speaker).exists()
    ):
        speaker += APART
    return speaker


def username_of(message: Message) -> str | None:
    """The account that said it, if it was an account and not an end user or a bare speaker id."""
    if message.role != Role.USER:
        return None
    if message.by_person:
        is_owners = message.notebook is not None and not message.notebook.user_id
        return message.agent.owner.username if message.agent and is_owners else None
    speaker, suffix = message.speaker.rstrip(APART), GUEST.format("")
    return speaker.removesuffix(suffix) if speaker.endswith(suffix) else None


def open_turn(person: Owner, message: Message) -> list[tuple[Notebook, Session]]:
    """Where it has yet to be answered. Only its speaker may ask, since it runs with their reach."""
    notebook, session, channel = message.notebook, message.session, message.channel
    if notebook is None or session is None or username_of(message) != person.username:
        raise NotFound("message")
    if not message.may_be_answered:
        raise Conflict("That message tells of something forgotten, so no agent is shown it.")
    agents = agents_in(channel, person)
    if is_aside(message.content, channel, agents):
        raise Conflict("That message was meant for somebody else.")
    asked = dict.fromkeys([notebook.agent, *addressed(message.content, agents)])
    if not (waiting := [agent for agent in asked if not has_answered(agent, message)]):
        raise Conflict(ANSWERED)
    return [
        (notebook, session) if agent == notebook.agent else _join(agent, channel, message.thread)
        for agent in waiting
    ]


def has_answered(agent: Agent, turn: Message) -> bool:
    after = turn.channel.messages.filter(position__gt=turn.position, run=turn.run)
    replies = after.filter(agent=agent, role=Role.ASSISTANT)
    return any("tool_calls" not in reply.details for reply in replies)


def _join(agent: Agent, channel: Channel, thread: str) -> tuple[Notebook, Session]:
    actor = Actor(Via.PAGE, agent.owner, agent)
    notebook = open_notebook(actor=actor, agent=agent)
    session, _ = open_session(actor=actor, notebook=notebook, channel=channel, thread=thread)
    return notebook, session


def _reply(outcome: Outcome) -> Draft:
    # A listing is a recall result, so it goes when one of its memories is forgotten.
    quoted = outcome.memories if outcome.action in ("list", "clarify") else ()
    return Draft(Role.ASSISTANT, outcome.reply, recalled=tuple(memory.pk for memory in quoted))
