"""Decides whose notebook each imported record goes to. Two people's are never mixed unasked."""

from dataclasses import replace
from typing import TypeVar

from memories.exchange.records import Bundle, Conversation, Core, Entry, File, Thread
from memories.exchange.turns import Turn, Turns

R = TypeVar("R", Entry, Core, Conversation, File)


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
    addressed.files = taken(bundle.files)
    addressed.conversations = taken(
        [_part_of(each, user_id, whole=whole) for each in bundle.conversations]
    )
    return addressed


def _part_of(conversation: Conversation, user_id: str, *, whole: bool) -> Conversation:
    """A shared room holds several people's turns."""

    def is_theirs(turn: Turn) -> bool:
        through = conversation.user_id if turn.user_id is None else turn.user_id
        return through == user_id and turn.by_person

    if not conversation.turns.people:
        return conversation
    turns = Turns(t._replace(user_id=None) for t in conversation.turns if whole or is_theirs(t))
    if whole:
        return replace(conversation, turns=turns)
    if not turns:
        return replace(conversation, turns=turns, threads=())
    threads = tuple(Thread(t.thread, starts_after=t.starts_after) for t in conversation.threads)
    return replace(conversation, turns=turns, user_id=user_id, threads=threads, canvas=())
