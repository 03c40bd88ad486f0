"""One check, before a context is read, of what there is to read and what has changed.

Each answer spares a query, since most turns have no canvas, no sweep and nothing to restore. It
holds for one context only.
"""

from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Case, Exists, QuerySet, Subquery, When

from memories.access import channels_known, standpoint
from memories.actions.cap import counted
from memories.models import Agent, CoreVersion, Memory, Notebook, State
from memories.prepared import prepared
from memories.recall.published import publishing
from sessions_app.access import others_in
from sessions_app.models import CanvasVersion, Message, Session, Sweep, TaskNote


class Scene(NamedTuple):
    revision: int | None
    has_sweep: bool
    has_core: bool
    # The account's active memories, counted only if this notebook has any archived.
    active: int | None
    has_archive: bool
    has_published: bool = False
    # None if the agent does not belong to the channel.
    channel_revision: int | None = None
    has_others: bool = False
    has_canvas: bool = False
    has_task: bool = False
    # The session's first message, looked up only if it has a summary.
    first_spoken: UUID | None = None


def read_scene(notebook: Notebook, session: Session | None) -> Scene:
    place: tuple[UUID | None, UUID | None, int | None] = (None, None, None)
    if session:
        place = (session.channel_id, session.pk, session.starts_after if session.summary else None)
    who = (notebook.pk, notebook.account_id, notebook.person)
    for row in _scene(*who, *place, *standpoint(notebook)):
        return Scene(**row)
    return Scene(None, has_sweep=False, has_core=False, active=None, has_archive=False)


@prepared
def _scene(
    notebook_id: UUID,
    account_id: UUID,
    person: str,
    channel_id: UUID | None,
    session_id: UUID | None,
    summarised_after: int | None,
    agent_id: UUID,
    owner_id: int,
    end_user_id: UUID | None,
) -> "QuerySet[Agent, Any]":
    has_archive = Exists(Memory.objects.filter(notebook=notebook_id, state=State.ARCHIVED))
    asked: dict[str, Any] = {
        "revision": Subquery(Notebook.objects.filter(pk=notebook_id).values("revision")),
        "has_sweep": Exists(Sweep.objects.all()),
        "has_core": Exists(CoreVersion.objects.filter(notebook=notebook_id)),
        "has_archive": has_archive,
        "active": Case(When(has_archive, Subquery(counted(account_id, State.ACTIVE)))),
    }
    if end_user_id is not None:
        asked["has_published"] = Exists(publishing(agent_id, owner_id))
    if channel_id is not None:
        known = channels_known(agent_id, owner_id, end_user_id).filter(pk=channel_id)
        asked |= {
            "channel_revision": Subquery(known.values("revision")),
            "has_others": others_in(channel_id, person, account_id),
            "has_canvas": Exists(CanvasVersion.objects.filter(channel=channel_id)),
            "has_task": Exists(TaskNote.objects.filter(session=session_id, notebook=notebook_id)),
        }
    if summarised_after is not None:
        spoken = Message.objects.filter(session=session_id, in_history=True, withheld=False)
        spoken = spoken.filter(position__gt=summarised_after).order_by("position")
        asked["first_spoken"] = Subquery(spoken.values("pk")[:1])
    # From the agent's row, since an end user's notebook exists only once they have written.
    return Agent.objects.filter(pk=agent_id).order_by().values(**asked)
