"""Tools on the notebook: its memories and its core."""

from typing import Annotated, Literal

from django.utils import timezone
from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from memories.actions import core as core_actions
from memories.actions import forget as forgetting
from memories.actions import remember as remembering
from memories.actions import revise as revising
from memories.actions import use
from memories.actions.attributes import Attributes, mark_said_openly
from memories.actions.locking import current, writing
from memories.errors import Conflict, Invalid
from memories.limits import MESSAGE_BYTES, check_text
from memories.models import Memory, Origin, Reason, State
from memories.models.tombstone import was_forgotten
from memories.recall.remains import Remains
from sessions_app.llm.tokens import cut_to
from sessions_app.tools.definition import Binding, Result, WholeText, by_handle, handle, tool

MemoryId = Annotated[str, Field(description="The memory's id, as recall shows it.")]
Statement = Annotated[str, Field(description="One short statement that makes sense on its own.")]
KindName = Annotated[
    Literal["fact", "preference", "mapping", "instruction"] | SkipJsonSchema[None],
    Field(
        description="Preferences and instructions go into every context. "
        "Left out, a new memory is a fact, and a revised one keeps its kind.",
        json_schema_extra=lambda schema: schema.pop("default", None),
    ),
]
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
) -> Result:
    """Search your long-term memory by meaning and by keyword. Use it before you say that you do
    not know something about the person or their work. The closest come first, relevant or not."""
    check_text(query, field="query", limit=MESSAGE_BYTES)
    found = use.recall(actor=binding.actor, reach=binding.reach, query=query, limit=limit)
    memories = [match.memory for match in found]
    return Result("\n".join(map(_line, memories)) or "No memory matches.", memories)


@tool(offered=may_write)
def remember(
    binding: Binding,
    text: Statement,
    kind: KindName = None,
    key: Annotated[str, Field(description="A name. Saving to it again revises the memory.")] = "",
    this_channel_only: bool = False,
) -> Result:
    """Save something that will still matter in later conversations: a fact, a preference, a name
    and its id, or a standing instruction. Never save credentials or passing details."""
    if this_channel_only and binding.reach.channel is None:
        raise Invalid("This conversation is in no channel.", field="this_channel_only")
    channel = binding.reach.channel if this_channel_only else None
    attributes: Attributes = {"key": key, "channel": channel}
    if kind:
        attributes["kind"] = kind
    binding.check_on_record()
    _refuse_forgotten(binding, text)
    return _told(_save(binding, text, None, attributes))


@tool(offered=may_write)
def update(binding: Binding, id: MemoryId, text: Statement) -> Result:
    """Correct a memory by replacing its text. The earlier version is kept for the owner."""
    memory = by_handle(binding.reach.memories(), id, what="memory")
    binding.check_on_record()
    _refuse_forgotten(binding, text)
    if not binding.agent.review_learned:
        # Saving would stop at any memory that has this text, and leave this one as it is.
        memory = revising.revise(actor=binding.actor, memory=memory, text=text, origin=Origin.AGENT)
        _note_who_heard(binding, memory)
        return _told(remembering.Saved(memory))
    saved = _save(binding, text, memory, {"channel": memory.channel})
    if memory.pk not in (saved.memory.pk, saved.memory.replaces_id):
        message = "Another memory says that already. Forget this one if it is wrong."
        raise Conflict(message, field="text")
    return _told(saved)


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


@tool(offered=may_write)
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


def _told(saved: remembering.Saved) -> Result:
    if saved.memory.state == State.PENDING:
        return Result("Saved for the owner to review. It is not in use until they approve it.")
    evicted = f" {len(saved.evicted)} archived to make room." if saved.evicted else ""
    return Result(f"Saved as {handle(saved.memory)}.{evicted}")


def _line(memory: Memory) -> str:
    text = "\n  ".join(cut_to(memory.text, MEMORY_TOKENS).splitlines())
    return f"- id {handle(memory)}, {timezone.localdate(memory.observed_at)}, {memory.kind}: {text}"
