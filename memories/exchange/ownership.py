"""Decides whose notebook each imported record goes to. Two people's are never mixed unasked."""

from dataclasses import replace
from typing import TypeVar

from memories.exchange.records import Bundle, Conversation, Core, Entry

R = TypeVar("R", Entry, Core, Conversation)


def address(bundle: Bundle, *, user_id: str, one_notebook: bool) -> Bundle:
    """A copy whose records all name the notebook that they go to.

    Without `user_id`, each keeps its own. With it, a source that is one person's goes there whole,
    and of several people's only that user's part does. `one_notebook` ignores who they name.
    """
    if not user_id and not one_notebook:
        return bundle
    whole = one_notebook or len(bundle.people()) == 1
    addressed = replace(bundle, skipped=list(bundle.skipped))

    def taken(records: list[R]) -> list[R]:
        for record in records:
            if not whole and record.user_id != user_id:
                addressed.skip(record.place, "It belongs to another user.")
        return [replace(r, user_id=user_id) for r in records if whole or r.user_id == user_id]

    addressed.entries = taken(bundle.entries)
    addressed.cores = taken(bundle.cores)
    addressed.conversations = taken(bundle.conversations)
    return addressed
