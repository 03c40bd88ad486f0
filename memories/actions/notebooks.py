"""Opens and erases notebooks."""

from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet

from memories.access import Actor, check_notebook
from memories.actions.activity import log
from memories.actions.erasure.destroying import destroying
from memories.actions.writes.collisions import rerun_on_collision
from memories.actions.writes.locking import writing
from memories.errors import NotFound
from memories.limits import check_name
from memories.models import Account, Agent, Notebook, Verb
from memories.prepared import prepared
from memories.signals import erasing_person


def peek_notebook(*, actor: Actor, agent: Agent, user_id: str = "") -> Notebook:
    """For reading. One that does not exist yet comes back empty and unsaved, leaving no trace."""
    check_name(user_id, field="user_id", blank=True)
    if notebook := next(iter(_notebooks(agent.pk, agent.owner_id, user_id)), None):
        notebook.agent = agent
    else:
        account = Account.objects.filter(owner=agent.owner_id, user_id=user_id).first()
        notebook = Notebook(
            agent=agent, account=account or Account(owner_id=agent.owner_id, user_id=user_id)
        )
        notebook.make_key()
    check_notebook(actor, notebook)
    return notebook


@prepared
def _notebooks(agent_id: UUID, owner_id: int, user_id: str) -> QuerySet[Notebook]:
    # With the owner, it is two index lookups however many end users the agent has.
    accounts = Q(account__owner=owner_id, account__user_id=user_id)
    return Notebook.objects.select_related("account").filter(accounts, agent=agent_id)


def open_notebook(*, actor: Actor, agent: Agent, user_id: str = "") -> Notebook:
    """For writing. It is made on first use."""
    return keep_notebook(
        actor=actor, notebook=peek_notebook(actor=actor, agent=agent, user_id=user_id)
    )


def keep_notebook(*, actor: Actor, notebook: Notebook) -> Notebook:
    """Save one that was peeked at, with its key, unless another has been made meanwhile."""
    if not notebook._state.adding:
        return notebook
    agent, user_id = notebook.agent, notebook.user_id
    with transaction.atomic():
        # The lock keeps a retirement from missing a notebook that is being made.
        if not Agent.objects.select_for_update(no_key=True).filter(pk=agent.pk, retired_at=None):
            raise NotFound("agent", field="agent")
        account, _ = Account.objects.get_or_create(owner_id=agent.owner_id, user_id=user_id)
        if not agent.notebooks.filter(account=account).exists():
            notebook.account = account
            notebook.save()
    return peek_notebook(actor=actor, agent=agent, user_id=user_id)


@rerun_on_collision
def erase_user(*, actor: Actor, notebook: Notebook) -> None:
    """Erase an end user: their notebook, channels, sessions, keys, and words in shared rooms."""
    if not notebook.user_id:
        raise NotFound("end user", field="user_id")
    with destroying() as erasure, writing(actor, notebook):
        erasure.take_notebooks(notebook.agent, Notebook.objects.filter(pk=notebook.pk))
        erasing_person.send(Notebook, row=notebook)
        log(actor, Verb.ERASED_USER, agent=notebook.agent, subject=notebook.pk)
