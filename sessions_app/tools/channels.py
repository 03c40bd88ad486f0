"""Tools on conversations: this session's history, and channels' history and canvases."""

from collections.abc import Iterable
from typing import Annotated

from django.utils import timezone
from pydantic import Field

from memories.errors import Invalid, NotFound
from memories.limits import MESSAGE_BYTES, check_text
from memories.models import Channel
from sessions_app.actions import canvas as canvas_actions
from sessions_app.context.history import read_runs
from sessions_app.llm.tokens import BYTES_PER_TOKEN, CUT, cut_to
from sessions_app.models import Message, Role
from sessions_app.recall.cut_passages import Span
from sessions_app.recall.masking import quotes
from sessions_app.recall.search import search_messages
from sessions_app.tools.definition import Binding, Result, WholeText, tool

ChannelName = Annotated[str, Field(description="A channel's name. Empty means this one.")]
MESSAGE_TOKENS = 500
MESSAGE_BYTES_SHOWN = int(MESSAGE_TOKENS * BYTES_PER_TOKEN) - len(CUT.encode())


@tool(offered=lambda binding: binding.session and binding.agent.read_chat_history, read_only=True)
def chat_history(binding: Binding, runs: Annotated[int, Field(ge=1, le=100)] = 10) -> Result:
    """Read back through this conversation: its latest exchanges, whole, oldest first."""
    found = read_runs(binding.here, binding.reach, binding.turn, count=runs)
    # The turn being answered is not history yet.
    if found and binding.turn and found[-1][0].id == binding.turn.pk and len(found) > runs:
        found.pop()
    lines = [
        f"{line.speaker or line.role}: {_indented(line.content)}"
        for run in found[-runs:]
        for line in run
        if line.content and line.role != Role.TOOL
    ]
    return Result("\n".join(lines) or "This conversation has no earlier messages.")


@tool(read_only=True)
def search_channels(
    binding: Binding,
    query: Annotated[str, Field(description="Leave it empty for the latest messages.")] = "",
    channel: Annotated[str, Field(description="A channel's name. Empty means all.")] = "",
    limit: Annotated[int, Field(ge=1, le=50)] = 10,
) -> Result:
    """Search what people and agents have said in the channels that you belong to. Use it to check
    what was decided elsewhere, or what another of your sessions told people."""
    only = _channel(binding, channel) if channel else None
    if query.strip():
        check_text(query, field="query", limit=MESSAGE_BYTES)
        found = search_messages(binding.reach, query, limit=limit, channel=only)
        lines = [_line(hit.message, hit.span) for hit in found if hit.message != binding.turn]
    else:
        latest = _latest([only] if only else binding.reach.channels(), limit)
        lines = [_line(message, Span(0, 0)) for message in latest]
    return Result("\n".join(lines) or "No message matches.")


@tool(read_only=True)
def read_canvas(binding: Binding, channel: ChannelName = "") -> Result:
    """Read a channel's canvas, the document that its members share, and its version."""
    canvas = _channel(binding, channel).canvas_versions.first()
    return Result(
        f"Version {canvas.version}:\n{canvas.text}" if canvas else "Version 0: it is empty."
    )


@tool(offered=lambda binding: binding.session and binding.reach.by_person, destructive=True)
def write_canvas(
    binding: Binding,
    text: WholeText,
    version: Annotated[int, Field(description="The version that read_canvas gave.")],
) -> Result:
    """Replace this channel's canvas. All members see it. Read it first, and keep what is there."""
    canvas = canvas_actions.write_canvas(
        actor=binding.actor,
        notebook=binding.notebook,
        channel=binding.here.channel,
        text=text,
        version=version,
    )
    return Result(f"The canvas is now at version {canvas.version}.")


def _latest(channels: Iterable[Channel], limit: int) -> list[Message]:
    """Channel by channel, since only a channel's own messages are indexed in order."""
    latest = [
        message
        for channel in channels
        for message in channel.messages.filter(in_history=True, withheld=False)
        .defer("sealed_vector")
        .order_by("-position")[:limit]
    ]
    return sorted(latest, key=lambda message: (message.received_at, message.position))[-limit:]


def _channel(binding: Binding, name: str) -> Channel:
    here, names = binding.reach.channel, {name, name.removeprefix("#"), f"#{name}"}
    if here and (not name or here.name in names):
        return here
    if not name:
        raise Invalid("This conversation is in no channel. Name one.", field="channel")
    if channel := binding.reach.channels().filter(name__in=names).order_by("created_at").first():
        return channel
    raise NotFound("channel", field="channel")


def _line(message: Message, match: Span) -> str:
    """Of a long message, the part from its match on, unless that is near its start."""
    start = match.start if len(message.content[: match.end].encode()) > MESSAGE_BYTES_SHOWN else 0
    [part] = quotes([(message, Span(start, start + MESSAGE_BYTES_SHOWN + 100))])
    text = _indented((f"{CUT.strip()} " if start else "") + cut_to(part, MESSAGE_TOKENS))
    return (
        f"- {message.channel}, {timezone.localdate(message.created_at)}, {message.author}: {text}"
    )


def _indented(text: str) -> str:
    return "\n  ".join(text.splitlines())
