"""Takes back the turns that a client has dropped, as when a person edits a message.

Nothing is erased: the messages stay in the channel's history, and the memories can be restored.
"""

from collections.abc import Sequence

from memories.access import Actor
from memories.actions.cap import archive
from memories.actions.collisions import rerun_on_collision
from memories.actions.locking import embedding_first, writing
from memories.actions.outdating import clear_outdated
from memories.actions.restore import restore
from memories.models import Memory, Notebook, Reason, State
from sessions_app.actions.withhold import withhold
from sessions_app.learning import queue
from sessions_app.models import Learning, Message, Role, Session


def abandon(session: Session, turns: Sequence[Message]) -> None:
    """With their replies. Call it under the notebook's lock."""
    runs = session.messages.filter(run__in=[turn.position for turn in turns])
    withhold(session.channel.claim(runs.filter(withheld=False)))
    runs.update(abandoned=True)


@rerun_on_collision
def withdraw(*, actor: Actor, notebook: Notebook, turn: Message) -> None:
    """Undo what this turn alone has taught, and learn no more from it."""

    def undo() -> None:
        with writing(actor, notebook):
            unlearned = Message.objects.filter(pk=turn.pk, learning__in=queue.UNLEARNED)
            unlearned.update(learning=Learning.NONE, learn_after=None)
            cited = notebook.memories.filter(sources__message_id=turn.pk, pinned=False)
            for memory in cited.exclude(state=State.ARCHIVED).distinct():
                if _is_the_work_of(turn, memory):
                    _take_back(actor, memory)

    embedding_first(undo, notebook)


def _is_the_work_of(turn: Message, memory: Memory) -> bool:
    """Whether it wrote the current version, and nobody has said that again or changed it."""
    changed_at = memory.created_at if memory.version == 1 else memory.updated_at
    sources = memory.sources.filter(version=memory.version).values("message_id")
    said_in = Message.objects.filter(pk__in=sources).exclude(role=Role.ASSISTANT)
    return changed_at >= turn.received_at and list(said_in.only("pk")) == [turn]


def _take_back(actor: Actor, memory: Memory) -> None:
    if earlier := memory.revisions.last():
        restore(actor=actor, memory=memory, to_version=earlier.version)
        return
    for older in memory.outdates.all():
        clear_outdated(actor=actor, memory=older)
    archive(actor, memory.notebook.memories.filter(pk=memory.pk), Reason.WITHDRAWN)
