"""Remember that I prefer tea. And keep that to this channel."""

from dataclasses import replace

from memories.access import channels_of
from memories.actions.revise import revise
from memories.models import Channel, LearnScope, Memory, Origin
from memories.models.memory import STANDING_KINDS, text_digest
from memories.text.credentials import find_credential
from sessions_app.actions.commands.finding import taught_by
from sessions_app.actions.commands.request import Outcome, Request, quote
from sessions_app.language.commands.answers import is_about_work
from sessions_app.language.commands.command import Command
from sessions_app.language.commands.facts import parts_of, verb_at
from sessions_app.language.commands.grammar import Said
from sessions_app.language.commands.parsing import split_commands
from sessions_app.language.gates import states_nothing
from sessions_app.language.kinds import is_order, kind_of
from sessions_app.language.quoting import own_words
from sessions_app.language.revisions import restates
from sessions_app.language.sentences import sentences, trim
from sessions_app.learning.bearing import Statement
from sessions_app.learning.filing import file_statement
from sessions_app.learning.neighbours import neighbours
from sessions_app.learning.sources import to_remember
from sessions_app.models import Message

# After a longer message or answer, "that" may mean any part of it.
SHORT = 300


def remember(request: Request, command: Command, *, is_news: bool = False) -> Outcome:
    agent, message = request.notebook.agent, request.message
    if not (agent.enable_user_memories or agent.enable_agentic_memory):
        return Outcome("refused", "I didn't save that, because my memory is turned off.")
    candidate = to_remember(command, message, evidence=request.evidence(command.text))
    if refusal := request.refuse_replay(command.text, candidate.text):
        return refusal
    reach = replace(request.reach, channel=_channel(request, command))
    if command.channel_only:
        for memory in neighbours(reach, candidate.text):
            if not memory.channel_id and restates(candidate.text, memory.text):
                _move(request, memory, _channel(request, command))
    elif agent.learn_scope == LearnScope.CHANNEL and not command.everywhere:
        candidate = replace(candidate, channel_only=True)
    statement = Statement(candidate, message, Origin.COMMAND, is_news=is_news)
    if not (filed := file_statement(request.actor, reach, statement)):
        return Outcome("refused", "I didn't save that, because I know something more recent.")
    saved, bearing = filed
    where = f" {_only_in(request, saved.memory)}" if saved.memory.channel_id else ""
    reply = f"Got it. I'll remember{where}: {quote(saved.memory.text)}"
    if (old := bearing.revises) and old.kind in STANDING_KINDS and request.may_show(old):
        reply += f" That replaces: {quote(old.text)}"
    for old in filter(request.may_show, bearing.outdates):
        reply += f" I've marked this as probably outdated: {quote(old.text)}"
    if saved.evicted:
        reply += f" To make room, I archived the {len(saved.evicted)} least recently used."
    return Outcome("remember", reply, [saved.memory])


def remember_previous(request: Request, command: Command) -> Outcome | None:
    """ "Remember that" alone means the person's last message, and never the assistant's."""
    said, reply = request.previous, request.last_reply
    is_clear = len(reply) <= SHORT and not is_about_work(reply)
    if said and is_clear and (facts := _facts_in(said)):
        earlier = replace(request, message=said)
        each = (replace(command, text=fact, kind=kind_of(fact)) for fact in facts)
        return Outcome.join([remember(earlier, one) for one in each])
    question = Outcome("clarify", "What should I remember? Say it after “remember that”.")
    return question if command.certain else None


def _facts_in(message: Message) -> list[str]:
    text = message.content
    if message.withheld or message.off_record or len(text) > SHORT or find_credential(text):
        return []
    own = own_words(split_commands(text)[1])
    said = [trim(own[start:end]) for start, end in sentences(own)]
    stated = [s for s in said if verb_at(Said.of(s)) and not (states_nothing(s, s) or is_order(s))]
    return [fact for sentence in stated for fact in parts_of(sentence.rstrip(".!"))]


def narrow(request: Request, command: Command) -> Outcome | None:
    """What is said beside it is scoped as it is learned. Alone, it is about the message before."""
    if request.has_other_words():
        return None
    channel = _channel(request, command)
    earlier = [request.previous] if request.previous else []
    taught = [c.memory for c in taught_by(request, earlier, restated=True) if c.memory]
    if not taught:  # "Just here" may answer any question.
        reply = "I saved nothing from your last message, so I've changed nothing."
        is_clear = Said.of(request.message.content).has("<room>|channels|chats")
        return Outcome("clarify", reply) if is_clear else None
    moved = [_move(request, memory, channel) for memory in taught]
    replies = [f"I'll use this {_only_in(request, m)}: {quote(m.text)}" for m in moved]
    return Outcome("update", "\n".join(replies), moved)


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
