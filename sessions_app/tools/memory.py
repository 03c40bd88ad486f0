"""Tools on the notebook: its memories and its core."""

from typing import Annotated, Literal

from django.utils import timezone
from pydantic import Field

from memories.actions import core as core_actions
from memories.actions import forget as forgetting
from memories.actions import remember as remembering
from memories.actions import revise as revising
from memories.actions import use
from memories.actions.attributes import Attributes, mark_said_openly
from memories.actions.writes.locking import current, writing
from memories.errors import Conflict, Invalid
from memories.limits import MESSAGE_BYTES, check_text
from memories.models import Memory, Origin, Reason, State
from memories.models.tombstone import was_forgotten
from memories.recall.filtering import Filter
from memories.recall.remains import Remains
from sessions_app.llm.tokens import cut_to
from sessions_app.tools.definition import (
    Absent,
    Binding,
    Day,
    Result,
    WholeText,
    by_handle,
    end_of,
    handle,
    left_out,
    tool,
)

MemoryId = Annotated[str, Field(description="The memory's id, as recall shows it.")]
Statement = Annotated[str, Field(description="One short statement that makes sense on its own.")]
KindWord = Literal["fact", "preference", "mapping", "instruction"]
KindName = Annotated[
    KindWord | Absent,
    left_out(
        "Preferences and instructions go into every context. "
        "Left out, a new memory is a fact, and a revised one keeps its kind."
    ),
]
KindFilter = Annotated[KindWord | Absent, left_out("Only this kind.")]
Topics = Annotated[list[str] | Absent, left_out("Labels. A search needs all of them to match.")]
MEMORY_TOKENS = 1000


def may_read(binding: Binding) -> bool:
    return binding.agent.enable_user_memories or binding.agent.enable_agentic_memory


def may_write(binding: Binding) -> bool:
    return binding.agent.enable_agentic_memory and binding.reach.by_person


@tool(offered=may_read, read_only=True)
def recall(
    binding: Binding,
    query: Annotated[str, Field(description="A question, or words that the memory would hold.")],
    limit: Annotated[int, Field(ge=1, le=50)] = 5,
    kind: KindFilter = None,
    topics: Topics = None,
) -> Result:
    """Search your long-term memory by meaning and by keyword. Use it before you say that you do
    not know something about the person or their work. The closest come first."""
    check_text(query, field="query", limit=MESSAGE_BYTES)
    wanted = Filter(kind=kind, topics=topics or ())
    found = use.recall(
        actor=binding.actor, reach=binding.reach, query=query, limit=limit, wanted=wanted
    )
    lines: dict[bool, list[str]] = {True: [], False: []}
    for match in found:
        is_own = match.memory.notebook_id == binding.notebook.pk
        lines[match.relevant].append(memory_line(match.memory, read_only=not is_own))
    merely_close = ["Probably unrelated, but the closest there are:", *lines[False]]
    text = "\n".join(lines[True] + (merely_close if lines[False] else []))
    return Result(text or "No memory matches.", [match.memory for match in found])


@tool(offered=may_write)
def remember(
    binding: Binding,
    text: Statement,
    kind: KindName = None,
    key: Annotated[str, Field(description="A name. Saving to it again revises the memory.")] = "",
    this_channel_only: Annotated[bool | Absent, left_out("It applies nowhere else.")] = None,
    topics: Topics = None,
    true_until: Annotated[Day | Absent, left_out("Its last day, if it will pass.")] = None,
) -> Result:
    """Save something that will still matter in later conversations: a fact, a preference, a name
    and its id, or a standing instruction. Never save credentials or passing details."""
    if this_channel_only is None:
        this_channel_only = binding.saves_to_channel
    if this_channel_only and binding.reach.channel is None:
        raise Invalid("This conversation is in no channel.", field="this_channel_only")
    channel = binding.reach.channel if this_channel_only else None
    attributes: Attributes = {"key": key, "channel": channel}
    if kind:
        attributes["kind"] = kind
    if topics:
        attributes["topics"] = topics
    if true_until:
        if true_until < (today := timezone.localdate()):
            raise Invalid(f"That day is past. Today is {today}.", field="true_until")
        attributes["expires_at"] = end_of(true_until)
    binding.check_on_record()
    _refuse_forgotten(binding, text)
    return _told(binding, _save(binding, text, None, attributes))


@tool(offered=may_write, destructive=True)
def update(binding: Binding, id: MemoryId, text: Statement) -> Result:
    """Correct a memory by replacing its text. The earlier version is kept for the owner."""
    memory = by_handle(binding.reach.memories(), id, what="memory")
    binding.check_on_record()
    _refuse_forgotten(binding, text)
    if not (binding.agent.review_learned or memory.for_end_users):
        # Saving would stop at any memory that has this text, and leave this one as it is.
        memory = revising.revise(actor=binding.actor, memory=memory, text=text, origin=Origin.AGENT)
        _note_who_heard(binding, memory)
        return _told(binding, remembering.Saved(memory))
    saved = _save(binding, text, memory, {"channel": memory.channel})
    if memory.pk not in (saved.memory.pk, saved.memory.replaces_id):
        message = "Another memory says that already. Forget this one if it is wrong."
        raise Conflict(message, field="text")
    return _told(binding, saved)


@tool(offered=may_write, destructive=True)
def forget(binding: Binding, id: MemoryId) -> Result:
    """Erase a memory for good, with its earlier versions. Do it when the person asks."""
    memory = by_handle(binding.reach.memories(), id, what="memory")
    texts = forgetting.wordings(binding.notebook.memories.filter(pk=memory.pk))
    forgetting.forget(actor=binding.actor, memory=memory)
    return Result(f"Forgot {handle(memory)}. {Remains(binding.reach).warning(texts)}".strip())


@tool(read_only=True)
def read_core(binding: Binding) -> Result:
    """Read your core, the one text that all your sessions receive, and its version."""
    core = binding.notebook.core_versions.first()
    return Result(f"Version {core.version}:\n{core.text}" if core else "Version 0: it is empty.")


@tool(offered=may_write, destructive=True)
def write_core(
    binding: Binding,
    text: WholeText,
    version: Annotated[int, Field(description="The version that read_core gave, or 0 if none.")],
) -> Result:
    """Replace your core: your role, and what every session must know. Keep it short. It reaches
    other people's turns too, so put nothing private in it."""
    binding.check_on_record()
    core = core_actions.write_core(
        actor=binding.actor, notebook=binding.notebook, text=text, version=version
    )
    return Result(f"Core is now at version {core.version}.")


def _refuse_forgotten(binding: Binding, text: str) -> None:
    if binding.turn and was_forgotten(binding.notebook, text, said_at=binding.turn.sent_at):
        raise Conflict("The person has just had that forgotten.", field="text")


def _save(
    binding: Binding, text: str, replacing: Memory | None, attributes: Attributes
) -> remembering.Saved:
    saved = remembering.remember(
        actor=binding.actor,
        notebook=binding.notebook,
        text=text,
        origin=Origin.AGENT,
        hold=Reason.REVIEW if binding.agent.review_learned else None,
        replacing=replacing,
        **attributes,
    )
    _note_who_heard(binding, saved.memory)
    return saved


def _note_who_heard(binding: Binding, memory: Memory) -> None:
    """On a narrow turn, the model had nothing private to write it from."""
    if binding.turn and binding.turn.overheard and binding.reach.narrow:
        with writing(binding.actor, binding.notebook):
            if (now := current(memory)).version == memory.version:
                mark_said_openly(now)


def _told(binding: Binding, saved: remembering.Saved) -> Result:
    if saved.memory.state == State.PENDING:
        return Result("Saved for the owner to review. It is not in use until they approve it.")
    evicted = f" {len(saved.evicted)} archived to make room." if saved.evicted else ""
    told, before = f"Saved as {handle(saved.memory)}.{evicted}", saved.replaced
    if not before or before.text_digest == saved.memory.text_digest:
        return Result(told)
    if not binding.reach.covers(before):
        return Result(told)  # That there was another is private too.
    return Result(f"{told} It replaced:\n{memory_line(before)}", [saved.memory])


def memory_line(memory: Memory, *, read_only: bool = False) -> str:
    text = "\n  ".join(cut_to(memory.text, MEMORY_TOKENS).splitlines())
    marks = [timezone.localdate(memory.observed_at), memory.kind]
    marks += ["probably outdated"] * bool(memory.outdated_by_id) + ["read-only"] * read_only
    return f"- id {handle(memory)}, {', '.join(map(str, marks))}: {text}"
