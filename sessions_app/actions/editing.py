"""Takes back the turns that a client has dropped, as when a person edits a message.

Nothing is erased: the messages stay in the channel's history, and the memories can be restored.
"""

from collections.abc import Sequence

from memories.access import Actor
from memories.actions.activity import log
from memories.actions.cap import archive
from memories.actions.outdating import clear_outdated
from memories.actions.revise import go_back
from memories.actions.writes.collisions import rerun_on_collision
from memories.actions.writes.locking import embedding_first, writing
from memories.models import Notebook, Reason, State, Verb
from sessions_app.actions.forgetting.withhold import withhold
from sessions_app.learning import queue
from sessions_app.learning.teachings import Teaching, teachings
from sessions_app.models import Learning, Message, Session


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
            for taught in teachings(notebook, [turn]):
                _take_back(actor, taught)

    embedding_first(undo, notebook)


def _take_back(actor: Actor, taught: Teaching) -> None:
    """What another message says too, or its owner has pinned or edited since, stays."""
    memory = taught.memory
    is_untouched = memory.sources.filter(version=memory.version).exists() and not memory.pinned
    if not (taught.is_alone and is_untouched) or memory.state == State.ARCHIVED:
        return
    if taught.revised or taught.added:
        log(actor, Verb.WITHDREW, agent=memory.notebook.agent, subject=memory.pk)
    if taught.revised:
        go_back(actor=actor, memory=memory)
    elif taught.added:
        for older in memory.notebook.claim(memory.outdates.all()):
            clear_outdated(actor=actor, memory=older)
        archive(actor, memory.notebook.memories.filter(pk=memory.pk), Reason.WITHDRAWN)
