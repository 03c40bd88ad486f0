"""Who may reach what. Every rule of access is here.

A mistake in this file shows one person another's private memory. So checks raise NotFound, which
cannot be told from a missing record, and a superuser gets no more than anybody else outside the
admin.
"""

from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum
from typing import Any, Protocol, TypeVar
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db.models import Exists, Model, OuterRef, Q, QuerySet
from django.utils import timezone

from memories.errors import NotFound
from memories.limits import UNSTORABLE
from memories.models import Agent, Channel, Memory, Notebook, Owner, State, Via
from memories.prepared import prepared

M = TypeVar("M", bound=Model)


@dataclass(frozen=True)
class Actor:
    """Whoever asks for something, as their credential names them. No owner means the service."""

    via: Via
    owner: Owner | None = None
    agent: Agent | None = None
    user_id: str = ""
    # When they asked, for a command that is carried out after later messages were stored.
    asked_at: datetime | None = None

    def acts_for(self, owner_id: int) -> bool:
        if self.owner is None or self.owner.pk == owner_id:
            return True
        return self.via == Via.ADMIN and self.owner.has_perm("memories.access_others_text")


SERVICE = Actor(Via.WORKER)
OPERATOR = Actor(Via.COMMAND_LINE)


def agent_actor(notebook: Notebook, via: Via) -> Actor:
    """The notebook's agent, with no reach beyond that notebook."""
    return Actor(via, notebook.agent.owner, notebook.agent, notebook.user_id)


def check_owner(actor: Actor, owner_id: int, *, what: str) -> None:
    """For what only an owner may do, and their agents may not."""
    if actor.agent is not None or not actor.acts_for(owner_id):
        raise NotFound(what)


def check_notebook(actor: Actor, notebook: Notebook) -> None:
    if (
        not actor.acts_for(notebook.agent.owner_id)
        or (actor.agent is not None and actor.agent.pk != notebook.agent_id)
        or (actor.user_id and actor.user_id != notebook.user_id)
        or notebook.agent.retired_at
    ):
        raise NotFound("notebook")


def find(rows: QuerySet[M], pk: UUID | str, *, what: str, field: str | None = None) -> M:
    """One of these rows, by an id that a user sent."""
    try:
        return rows.get(pk=pk)
    except (rows.model.DoesNotExist, ValidationError):  # type: ignore[attr-defined]
        raise NotFound(what, field=field) from None


def as_id(pk: UUID | str, *, what: str, field: str | None = None) -> UUID:
    try:
        return pk if isinstance(pk, UUID) else UUID(pk)
    except ValueError:
        raise NotFound(what, field=field) from None


def agents_of(owner: Owner) -> QuerySet[Agent]:
    return owner.agents.filter(retired_at=None).order_by("name")


def find_agent(owner: Owner, name: str) -> Agent:
    agent = None if UNSTORABLE.search(name) else agents_of(owner).filter(name=name).first()
    if agent is None:
        raise NotFound("agent", field="agent")
    return agent


def find_person(username: str) -> Owner:
    """In any case, unless that leaves a choice between two accounts."""
    named = Owner.objects.filter(username__iexact=username, is_active=True)
    people = [] if UNSTORABLE.search(username) else list(named)
    if len(people) > 1:
        people = [person for person in people if person.username == username]
    if not people:
        raise NotFound("account", field="name")
    return people[0]


def notebooks_of(owner: Owner) -> QuerySet[Notebook]:
    return Notebook.objects.filter(agent__owner=owner).select_related("agent__owner", "account")


def memories_of(owner: Owner) -> QuerySet[Memory]:
    """For the owner's pages, which span all their agents and end users."""
    return Memory.objects.filter(account__owner=owner, notebook__erased_at=None)


def channels_of(notebook: Notebook) -> QuerySet[Channel]:
    """The channels that the agent belongs to, as far as this notebook's person may know them."""
    return channels_known(*standpoint(notebook))


def standpoint(notebook: Notebook) -> tuple[UUID, int, UUID | None]:
    """The agent, its owner, and the end user's account if the notebook is an end user's."""
    return (
        notebook.agent_id,
        notebook.agent.owner_id,
        notebook.account_id if notebook.user_id else None,
    )


def channels_known(agent_id: UUID, owner_id: int, end_user_id: UUID | None) -> QuerySet[Channel]:
    if end_user_id is None:
        known = Q(account__user_id="")
    else:
        known = Q(account=end_user_id) | Q(shared=True, account__owner=owner_id)
    return Channel.objects.filter(known, agents=agent_id)


def find_channel(notebook: Notebook, pk: UUID | str) -> Channel:
    for channel in _channels(as_id(pk, what="channel", field="channel"), *standpoint(notebook)):
        return channel
    raise NotFound("channel", field="channel")


def check_channel(notebook: Notebook, channel: Channel) -> None:
    find_channel(notebook, channel.pk)


@prepared
def _channels(pk: UUID, *standpoint: Any) -> QuerySet[Channel]:
    return channels_known(*standpoint).filter(pk=pk).select_related("account")


def channels_seen_by(owner: Owner) -> QuerySet[Channel]:
    """Those that an owner runs, and those that they were invited to."""
    joined = owner.joined_channels.values("pk")
    return Channel.objects.filter(Q(account__owner=owner) | Q(pk__in=joined))


class Breadth(IntEnum):
    """Which global memories a turn may see. Each includes those before it."""

    SHAREABLE = 1
    SAID_OPENLY = 2
    PRIVATE = 3


@dataclass(frozen=True)
class Reach:
    """The part of a notebook that one turn may use. Its channel's own memories are always in it."""

    notebook: Notebook
    channel: Channel | None = None
    # False on anyone else's turn, which may change nothing.
    by_person: bool = True
    breadth: Breadth = Breadth.PRIVATE
    # True when other people may read the reply.
    public: bool = False
    # The notebook's, if it has only just been read. A search then need not ask what has changed.
    revision: int | None = None

    @property
    def narrow(self) -> bool:
        return self.breadth < Breadth.PRIVATE

    @property
    def channel_id(self) -> UUID | None:
        return self.channel.pk if self.channel else None

    def memories(self) -> QuerySet[Memory]:
        """The notebook's own. For those that the owner gives end users, see recall/published.py."""
        active = self.notebook.memories.filter(within_reach(self.channel_id, self.breadth))
        return active.exclude(expires_at__lte=timezone.now())

    def groups(self) -> set[UUID | Breadth]:
        """The same rule as `in_scope()`, in the terms of `index_group()`."""
        groups: set[UUID | Breadth] = {breadth for breadth in Breadth if breadth <= self.breadth}
        return groups | {self.channel.pk} if self.channel else groups

    def covers(self, memory: Memory) -> bool:
        if memory.expired:
            return False
        if memory.notebook_id == self.notebook.pk:
            return index_group(memory) in self.groups()
        is_ours = memory.notebook.agent_id == self.notebook.agent_id
        return is_ours and memory.for_end_users and memory.channel_id in (None, self.channel_id)

    def channels(self) -> QuerySet[Channel]:
        channels = channels_of(self.notebook)
        if not self.narrow or self.channel is None:
            return channels
        seen = Q(pk=self.channel.pk)
        if self.breadth == Breadth.SAID_OPENLY:
            # By who belongs. That a guest once spoke somewhere does not open all its history.
            invited = Channel.people.through.objects.filter(channel=OuterRef("pk"))
            seen |= Q(shared=True) | Q(Exists(invited))
        return channels.filter(seen)


def in_scope(channel_id: UUID | None, breadth: Breadth) -> Q:
    seen = Q(channel=None)
    if breadth == Breadth.SHAREABLE:
        seen &= Q(shareable=True)
    elif breadth == Breadth.SAID_OPENLY:
        seen &= Q(shareable=True) | Q(said_openly=True)
    return seen if channel_id is None else seen | Q(channel=channel_id)


def within_reach(channel_id: UUID | None, breadth: Breadth) -> Q:
    return in_scope(channel_id, breadth) & Q(state=State.ACTIVE)


class Filed(Protocol):
    """A memory, or a row with these of its columns."""

    @property
    def channel_id(self) -> UUID | None: ...
    @property
    def shareable(self) -> bool: ...
    @property
    def said_openly(self) -> bool: ...


def index_group(memory: Filed) -> UUID | Breadth:
    if memory.channel_id:
        return memory.channel_id
    if memory.shareable:
        return Breadth.SHAREABLE
    return Breadth.SAID_OPENLY if memory.said_openly else Breadth.PRIVATE
