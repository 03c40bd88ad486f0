"""Adds a memory that a person typed. Unlike a program's save, it revises none without asking."""

from typing import Unpack

from memories.access import Actor
from memories.actions.attributes import Attributes, check_memory
from memories.actions.collisions import rerun_on_collision
from memories.actions.locking import writing
from memories.actions.remember import Saved, remember
from memories.errors import Conflict
from memories.models import Memory, Notebook, Origin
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
