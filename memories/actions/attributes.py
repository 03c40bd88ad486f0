"""What a caller may set on a memory, and the checks on it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, TypedDict
from uuid import UUID

from memories import limits
from memories.access import check_channel
from memories.errors import Invalid
from memories.models import Channel, Kind, Memory, Notebook, Source
from memories.text.credentials import find_credential_under, mask_credentials


class Attributes(TypedDict, total=False):
    """One that is left out keeps its value, or takes its default in a new memory."""

    key: str
    kind: str
    channel: Channel | None
    app: str
    topics: list[str]
    pinned: bool
    shareable: bool
    for_end_users: bool
    metadata: dict[str, Any]
    observed_at: datetime
    expires_at: datetime | None


@dataclass(frozen=True)
class Citation:
    message_id: UUID
    evidence: str
    # Other people heard all that the memory now says.
    said_openly: bool = False
    explains: bool = False


def check_memory(notebook: Notebook, text: str | None, attributes: Attributes) -> None:
    key, app = attributes.get("key", ""), attributes.get("app", "")
    for field, name in (("key", key), ("app", app)):
        limits.check_name(name, field=field, blank=True)
        refuse_credentials(name, field=field)
    if text is not None:
        limits.check_text(text, field="text", limit=limits.MEMORY_BYTES)
        refuse_credentials(text, field="text", under=key)
    if attributes.get("kind", Kind.FACT) not in Kind.values:
        raise Invalid(f"The kind must be one of: {', '.join(Kind.values)}.", field="kind")
    if len(topics := attributes.get("topics", [])) > limits.TOPICS:
        raise Invalid(f"A memory is limited to {limits.TOPICS} topics.", field="topics")
    for topic in topics:
        limits.check_name(topic, field="topics")
        refuse_credentials(topic, field="topics")
    if "metadata" in attributes:
        limits.check_json(attributes["metadata"], field="metadata", limit=limits.MEMORY_BYTES)
        refuse_credentials(attributes["metadata"], field="metadata")
    if "observed_at" in attributes:
        limits.check_time(attributes["observed_at"], field="observed_at")
    if expires_at := attributes.get("expires_at"):
        limits.check_time(expires_at, field="expires_at")
    if attributes.get("for_end_users") and notebook.user_id:
        message = "Only a memory of the owner's notebook can be for end users. Name no user."
        raise Invalid(message, field="for_end_users")
    if channel := attributes.get("channel"):
        check_channel(notebook, channel)


def refuse_credentials(value: Any, *, field: str, under: str = "") -> None:
    """`under` is the name that the value is kept by, such as a memory's key."""
    if found := find_credential_under(under, value):
        message = f"This looks like {found}, and credentials are never kept in memory."
        raise Invalid(message, field=field, code="credential")


def differing(memory: Memory, attributes: Attributes) -> dict[str, Any]:
    return {name: value for name, value in attributes.items() if getattr(memory, name) != value}


def assign(memory: Memory, attributes: dict[str, Any]) -> None:
    for name, value in attributes.items():
        if name == "key":
            memory.set_key(value)
        else:
            setattr(memory, name, value)


def cite(memory: Memory, citation: Citation | None) -> None:
    if citation and not memory.sources.filter(message_id=citation.message_id).exists():
        source = Source(memory=memory, version=memory.version, message_id=citation.message_id)
        source.evidence, source.explains = mask_credentials(citation.evidence), citation.explains
        source.save()
    if citation and citation.said_openly:
        mark_said_openly(memory)


def mark_said_openly(memory: Memory) -> None:
    """The account must be locked."""
    if not memory.said_openly:
        memory.said_openly, memory.changed = True, memory.notebook.next_revision()
        memory.save(update_fields=["said_openly", "changed"])
