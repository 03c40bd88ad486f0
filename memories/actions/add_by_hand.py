"""Writes a memory that a person typed. It overwrites none without asking, and makes no twin."""

from datetime import datetime
from typing import Unpack

from memories.access import Actor
from memories.actions.attributes import Attributes, check_memory
from memories.actions.remember import Saved, remember
from memories.actions.revise import revise
from memories.actions.writes.collisions import rerun_on_collision
from memories.actions.writes.locking import writing
from memories.errors import Conflict
from memories.models import Memory, Notebook, Origin, State
from memories.models.memory import key_digest, text_digest


class KeyInUse(Conflict):
    code = "key_in_use"

    def __init__(self, holder: Memory) -> None:
        super().__init__("Not saved: another memory has this key.", field="key")
        self.holder = holder
        # Names the version too, so that agreeing replaces only the text that was shown.
        self.consent = f"{holder.pk}:{holder.version}"


@rerun_on_collision
def add_by_hand(
    *,
    actor: Actor,
    notebook: Notebook,
    text: str,
    consent: str = "",
    **attributes: Unpack[Attributes],
) -> Saved:
    """`consent` is that of the `KeyInUse` which the person has seen."""
    check_memory(notebook, text, attributes)
    with writing(actor, notebook):
        if key := attributes.get("key"):
            holders = notebook.memories.filter(
                channel=attributes.get("channel"), key_digest=key_digest(notebook, key)
            )
            for holder in holders.exclude(text_digest=text_digest(notebook, text)):
                if (refusal := KeyInUse(holder)).consent != consent:
                    raise refusal
        return remember(
            actor=actor, notebook=notebook, text=text, origin=Origin.OWNER, **attributes
        )


def outcome_of(saved: Saved, *, began: datetime) -> str:
    """What `add_by_hand` did, in words that hold none of the memory's."""
    if saved.created:
        return "Saved."
    if saved.memory.updated_at >= began:
        return "A memory had that text or key already, and is updated."
    return "A memory says that already, so none was added."


def revise_by_hand(
    *,
    actor: Actor,
    memory: Memory,
    version: int,
    text: str | None = None,
    **attributes: Unpack[Attributes],
) -> Memory:
    notebook = memory.notebook
    if text is not None or "channel" in attributes:
        check_memory(notebook, text, {})
        twins = notebook.memories.exclude(pk=memory.pk).filter(
            state=State.ACTIVE,
            channel=attributes.get("channel", memory.channel),
            text_digest=memory.text_digest if text is None else text_digest(notebook, text),
        )
        if attributes.get("key", memory.key):  # Under two keys, the same words are two things.
            twins = twins.filter(key_digest="")
        if twins.exists():
            message = "Another memory in that scope says this already. Forget this one instead."
            raise Conflict(message, field="text")
    return revise(
        actor=actor, memory=memory, text=text, version=version, origin=Origin.OWNER, **attributes
    )
