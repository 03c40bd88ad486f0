"""A page of a channel's history as one person may see it, in a fixed number of queries."""

from dataclasses import dataclass, field
from uuid import UUID

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from memories.models import Channel, Memory, Owner, Source, State
from sessions_app.chat.speaking import username_of
from sessions_app.context.threads import UNDER_MESSAGE, root_id, thread_under
from sessions_app.language.commands.parsing import parse_commands
from sessions_app.learning import queue
from sessions_app.llm.failures import EXPLANATIONS
from sessions_app.models import Message, Role, TracedMemory, Why

PAGE = 50


@dataclass
class Entry:
    message: Message
    author: str
    is_viewers: bool
    # Whether it came through one of the viewer's agents, whose workings they may look into.
    is_hosted: bool
    learned: list[Source] = field(default_factory=list)
    # The viewer's private memories that bore on the turn which it answers.
    held_back: list[Memory] = field(default_factory=list)
    in_thread: int = 0
    # A model's words. What Buzzsite says to a command quotes memories, which must stay as they are.
    is_markdown: bool = False
    # The agents whose new chat begins after it.
    resets: list[str] = field(default_factory=list)

    @property
    def thread(self) -> str:
        return thread_under(self.message)

    @property
    def failure(self) -> str:
        return explain(self.message.failure) if self.message.failure else ""


@dataclass(frozen=True)
class Timeline:
    entries: list[Entry]
    has_earlier: bool

    @property
    def unanswered(self) -> Message | None:
        """The viewer's latest message, unless a reply or a new chat has followed it."""
        answered = set()
        for entry in reversed(self.entries):
            message = entry.message
            if entry.resets:
                break
            if entry.is_viewers:
                is_open = message.run not in answered and message.session_id is not None
                return message if is_open and message.may_be_answered else None
            if message.role == Role.ASSISTANT and "tool_calls" not in message.details:
                answered.add(message.run)
        return None


def read_timeline(
    channel: Channel, viewer: Owner, *, thread: str = "", before: int | None = None
) -> Timeline:
    rows = channel.messages.filter(Q(in_history=True) | Q(role=Role.TOOL, agent__owner=viewer))
    rows = _placed(rows, channel, thread).select_related("agent__owner", "notebook__account")
    if before is not None:
        rows = rows.filter(position__lt=before)
    messages = list(rows.defer("sealed_vector").order_by("-position")[: PAGE + 1])
    entries = {message.pk: _entry(message, viewer) for message in reversed(messages[:PAGE])}
    _add_learned(entries, viewer)
    _add_held_back(list(entries.values()), viewer)
    _mark_markdown(list(entries.values()))
    _add_resets(list(entries.values()), channel, thread, before)
    if not (thread or channel.is_dm):
        _add_threads(list(entries.values()), channel)
    return Timeline(list(entries.values()), has_earlier=len(messages) > PAGE)


def stamp_of(channel: Channel, viewer: Owner) -> str:
    """Changes whenever the timeline may have, and costs far less to ask for."""
    latest = viewer.activity.order_by("-id").values_list("id", flat=True).first()
    waiting = queue.waiting().filter(channel=channel).count()
    return f"{channel.revision}.{latest}.{waiting}"


def explain(failure: str) -> str:
    """Why learning from a message failed, in words."""
    return EXPLANATIONS.get(failure, "The server's log has the cause.")


def _placed(rows: QuerySet[Message], channel: Channel, thread: str) -> QuerySet[Message]:
    if thread:
        return rows.filter(Q(thread=thread) | Q(pk=root_id(thread)))
    if channel.is_dm:
        return rows
    # Any other thread is shown in the channel by its first run.
    earlier = Message.objects.filter(
        channel=channel, thread=OuterRef("thread"), position__lt=OuterRef("run")
    )
    return rows.filter(Q(thread="") | (~Q(thread__regex=UNDER_MESSAGE) & ~Exists(earlier)))


def _entry(message: Message, viewer: Owner) -> Entry:
    agent, username = message.agent, username_of(message)
    if message.role == Role.USER:
        author = username or message.speaker or "Somebody"
    else:
        author = agent.name if agent else "An agent"
    is_hosted = agent is not None and agent.owner_id == viewer.pk and not agent.retired_at
    return Entry(message, author, is_viewers=username == viewer.username, is_hosted=is_hosted)


def _add_learned(entries: dict[UUID, Entry], viewer: Owner) -> None:
    sources = Source.objects.filter(message_id__in=entries, memory__account__owner=viewer)
    for source in sources.select_related("memory__notebook").defer("memory__sealed_vector"):
        entries[source.message_id].learned.append(source)


def _add_held_back(entries: list[Entry], viewer: Owner) -> None:
    """Not those that merely stand, which would be named under every reply."""
    replies = {e.message.trace_id: e for e in entries if e.is_hosted and e.message.trace_id}
    held = TracedMemory.objects.filter(trace__in=replies, why=Why.HELD_BACK, score__isnull=False)
    held = held.filter(
        memory__account__owner=viewer, memory__shareable=False, memory__state=State.ACTIVE
    )
    for row in held.select_related("memory__notebook").defer("memory__sealed_vector"):
        replies[row.trace_id].held_back.append(row.memory)


def _mark_markdown(entries: list[Entry]) -> None:
    turns = {entry.message.position: entry.message for entry in entries}
    for entry in entries:
        reply = entry.message
        if reply.role == Role.ASSISTANT:
            turn = None if reply.trace_id else turns.get(reply.run)
            entry.is_markdown = not (
                turn and turn.role == Role.USER and parse_commands(turn.content)
            )


def _add_resets(entries: list[Entry], channel: Channel, thread: str, before: int | None) -> None:
    sessions = channel.sessions.filter(thread__in=["", thread], starts_after__gt=0)
    for name, position in sessions.values_list("agent__name", "starts_after"):
        earlier = [entry for entry in entries if entry.message.position <= position]
        if earlier and (before is None or position < before):
            earlier[-1].resets.append(name)


def _add_threads(entries: list[Entry], channel: Channel) -> None:
    heads = {entry.thread: entry for entry in reversed(entries)}
    spoken = channel.messages.filter(thread__in=heads, in_history=True)
    for thread, count in spoken.values_list("thread").annotate(Count("pk")):
        heads[thread].in_thread = count
