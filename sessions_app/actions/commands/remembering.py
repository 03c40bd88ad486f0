"""Remember that I prefer tea. And keep that to this channel."""

from dataclasses import replace

from memories.access import Reach, channels_of
from memories.actions.revise import revise
from memories.models import Channel, Kind, Memory, Origin, State
from memories.models.memory import STANDING_KINDS, text_digest
from sessions_app.actions.commands.finding import taught_by
from sessions_app.actions.commands.request import Outcome, Request, quote
from sessions_app.language import Command, restates
from sessions_app.language.updates import calls_off
from sessions_app.learning.filing import file_statement
from sessions_app.learning.neighbours import neighbours
from sessions_app.learning.sources import to_remember


def remember(request: Request, command: Command) -> Outcome:
    agent, message = request.notebook.agent, request.message
    if not (agent.enable_user_memories or agent.enable_agentic_memory):
        return Outcome("refused", "I didn't save that, because my memory is turned off.")
    if not command.text:
        return Outcome("clarify", "What should I remember? Say it after “remember that”.")
    candidate = to_remember(command, message, evidence=request.evidence(command.text))
    if refusal := request.refuse_replay(command.text, candidate.text):
        return refusal
    reach = replace(request.reach, channel=_channel(request, command))
    if command.channel_only:
        for memory in neighbours(reach, candidate.text):
            if not memory.channel_id and restates(candidate.text, memory.text):
                _move(request, memory, _channel(request, command))
    saved = file_statement(
        request.actor,
        reach,
        message,
        candidate,
        origin=Origin.COMMAND,
        replacing=(ended := _called_off(reach, command)),
    )
    if saved is None:
        return Outcome("refused", "I didn't save that, because I know something more recent.")
    where = f" {_only_in(request, saved.memory)}" if saved.memory.channel_id else ""
    reply = f"Got it. I'll remember{where}: {quote(saved.memory.text)}"
    if ended and ended.pk == saved.memory.pk and request.may_show(ended):
        reply += f" That replaces: {quote(ended.text)}"
    if saved.evicted:
        reply += f" To make room, I archived the {len(saved.evicted)} least recently used."
    return Outcome("remember", reply, [saved.memory])


def narrow(request: Request, command: Command) -> Outcome | None:
    """What is said beside it is scoped as it is learned. Alone, it is about the message before."""
    if request.has_other_words() or not request.previous:
        return None
    channel = _channel(request, command)
    taught = [c.memory for c in taught_by(request, [request.previous], restated=True) if c.memory]
    moved = [_move(request, memory, channel) for memory in taught]
    replies = [f"I'll use this {_only_in(request, m)}: {quote(m.text)}" for m in moved]
    return Outcome("update", "\n".join(replies), moved) if moved else None


def _channel(request: Request, command: Command) -> Channel:
    """The one that it names, or else the one that it was said in."""
    named = channels_of(request.notebook).filter(name__in=[command.channel, f"#{command.channel}"])
    return (named.first() if command.channel else None) or request.session.channel


def _only_in(request: Request, memory: Memory) -> str:
    is_here = memory.channel_id == request.session.channel_id
    return "in this channel only" if is_here else f"in {memory.channel} only"


def _move(request: Request, memory: Memory, channel: Channel) -> Memory:
    digest = text_digest(request.notebook, memory.text)
    twin = request.notebook.memories.filter(channel=channel, text_digest=digest).first()
    return twin or revise(
        actor=request.actor, memory=memory, origin=Origin.COMMAND, channel=channel
    )


def _called_off(reach: Reach, command: Command) -> Memory | None:
    """The one standing wish, in the same scope, that an order such as "Stop using X" ends."""
    if command.kind != Kind.INSTRUCTION:
        return None
    scope = reach.channel_id if command.channel_only else None
    ended = [
        memory
        for memory in neighbours(reach, command.text)
        if memory.kind in STANDING_KINDS
        and (memory.state, memory.channel_id) == (State.ACTIVE, scope)
        and calls_off(command.text, memory.text)
    ]
    return ended[0] if len(ended) == 1 else None
