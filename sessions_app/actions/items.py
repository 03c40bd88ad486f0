"""A framework's own record of a conversation, kept as messages so that forgetting reaches it."""

from dataclasses import dataclass, field
from typing import Any

from django.db.models import QuerySet

from memories.access import Actor
from memories.actions.activity import log
from memories.actions.writes.collisions import rerun_on_collision
from memories.actions.writes.locking import writing
from memories.errors import Conflict
from memories.models import Notebook, Verb
from sessions_app.access import check_session
from sessions_app.actions.drafts import Draft
from sessions_app.actions.forgetting.withhold import withhold
from sessions_app.actions.sessions import lock_channel, reset_session
from sessions_app.models import Message, Session


@dataclass(frozen=True)
class Item(Draft):
    # Whatever else the framework needs to get its own form back.
    extra: dict[str, Any] = field(default_factory=dict)

    @property
    def details(self) -> dict[str, Any]:
        return super().details | ({"extra": self.extra} if self.extra else {})


def items_of(notebook: Notebook, session: Session) -> QuerySet[Message]:
    return session.messages.filter(
        notebook=notebook, position__gt=session.starts_after, withheld=False
    ).prefetch_related("channel")


@rerun_on_collision
def erase_item(*, actor: Actor, notebook: Notebook, session: Session, item: Message) -> None:
    with writing(actor, notebook):
        _blank(actor, notebook, session, session.messages.filter(pk=item.pk))


@rerun_on_collision
def erase_items(*, actor: Actor, notebook: Notebook, session: Session) -> None:
    """What was learned from them stays."""
    with writing(actor, notebook):
        _blank(actor, notebook, session, session.messages.all())
        reset_session(actor=actor, notebook=notebook, session=session)


def _blank(actor: Actor, notebook: Notebook, session: Session, rows: QuerySet[Message]) -> None:
    check_session(actor, notebook, session)
    if not session.channel.is_dm:
        raise Conflict("An agent can erase messages only in its DMs.")
    lock_channel(session.channel)
    messages = list(rows.filter(notebook=notebook, redacted=False).prefetch_related("channel"))
    withhold(messages, redact=True)
    log(actor, Verb.REDACTED, agent=notebook.agent, count=len(messages))
