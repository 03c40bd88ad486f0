"""Reads OpenAI's `name` on user messages.

One name is what the person is called. Two show that other people are there, and nothing then says
which of them the person is. So from the second on, each name counts as a speaker id.
"""

from collections.abc import Sequence
from dataclasses import replace

from django.db.models import QuerySet

from memories.models import Notebook
from memories.models.memory import folded
from sessions_app.access import others_present
from sessions_app.actions.drafts import Draft
from sessions_app.actions.sessions import take_part
from sessions_app.models import Message, Role, Session

SEVERAL = "several"
# Stands for a guest who spoke before anything showed that they were one.
SOMEBODY = "(somebody else)"


def tell_apart(notebook: Notebook, session: Session, drafts: Sequence[Draft]) -> list[Draft]:
    """The drafts with the speakers that their names show. The channel must be locked."""
    channel = session.channel
    said = session.messages.all() if channel.is_dm else channel.messages.all()
    drafts = with_names(drafts, names_heard(notebook, drafts, said))
    if any(draft.names == SEVERAL for draft in drafts) and not others_present(notebook, channel):
        speakers = (draft.speaker for draft in drafts if _is_named(draft))
        take_part(channel, next((s for s in speakers if s != notebook.person), SOMEBODY), None)
    return drafts


def names_heard(notebook: Notebook, drafts: Sequence[Draft], said: QuerySet[Message]) -> str:
    """With what was `said` before them: "" for none, a digest of the only one, or SEVERAL."""
    digest = notebook.data_key.digest
    heard = {d.names or digest(folded(d.name), purpose="name") for d in drafts if _is_named(d)}
    if heard:
        named = said.filter(notebook=notebook).exclude(names="").order_by("-position")
        heard.update(named.values_list("names", flat=True)[:1])
    return SEVERAL if len(heard) > 1 else next(iter(heard), "")


def with_names(drafts: Sequence[Draft], heard: str) -> list[Draft]:
    return [
        replace(d, names=heard, speaker=d.speaker or (d.name if heard == SEVERAL else ""))
        if _is_named(d)
        else d
        for d in drafts
    ]


def _is_named(draft: Draft) -> bool:
    return draft.role == Role.USER and bool(draft.name)
