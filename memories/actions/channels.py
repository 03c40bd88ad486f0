"""Makes and deletes channels, and changes who belongs to them."""

from django.db import transaction
from django.db.models import Q

from memories.access import Actor, channels_seen_by, check_channel, check_owner
from memories.actions.activity import log
from memories.actions.erasure.destroying import destroying
from memories.actions.writes.collisions import rerun_on_collision
from memories.actions.writes.locking import lock_account, lock_accounts, writing
from memories.errors import Conflict, Invalid, NotFound
from memories.limits import check_name
from memories.models import Account, Agent, Channel, ChannelKind, Notebook, Owner, Verb


def open_channel(
    *,
    actor: Actor,
    notebook: Notebook,
    name: str,
    kind: str = ChannelKind.CHANNEL,
    shared: bool = False,
) -> tuple[Channel, bool]:
    """Find it, or make it with the agent in it. Returns whether it is new, too."""
    check_name(name, field="name")
    agent = notebook.agent
    if shared and kind == ChannelKind.DM:
        raise Invalid("A DM cannot be shared.", field="shared")
    with writing(actor, notebook) as account:
        if shared:
            account = lock_account(Account.objects.get(owner=agent.owner_id, user_id="").pk)
        dm_agent = agent if kind == ChannelKind.DM else None
        if channel := account.channels.filter(name=name, shared=shared, dm_agent=dm_agent).first():
            check_channel(notebook, channel)
            return channel, False
        channel = Channel(account=account, name=name, shared=shared, dm_agent=dm_agent)
        channel.make_key()
        channel.save()
        channel.agents.add(agent)
        log(actor, Verb.CREATED_CHANNEL, agent=agent, subject=channel.pk)
        return channel, True


@rerun_on_collision
def delete_channel(*, actor: Actor, channel: Channel) -> None:
    owner_id = channel.account.owner_id
    check_owner(actor, owner_id, what="channel")
    writers = Q(pk=channel.account_id)
    if channel.shared or channel.people.exists():  # Any member's notebook may be writing to it.
        writers |= Q(notebooks__agent__channels=channel)
    with destroying() as erasure:
        lock_accounts(Account.objects.filter(writers))
        log(actor, Verb.DELETED_CHANNEL, owner_id=owner_id, subject=channel.pk)
        erasure.take_channels(Channel.objects.filter(pk=channel.pk))


@transaction.atomic
def add_agent(*, actor: Actor, channel: Channel, agent: Agent) -> None:
    """Each member brings their own agents, so nobody can draw another's agent into a room."""
    check_owner(actor, agent.owner_id, what="agent")
    if not channels_seen_by(agent.owner).filter(pk=channel.pk).exists():
        raise NotFound("channel")
    if agent.retired_at:
        raise NotFound("agent")
    if channel.dm_agent_id != agent.pk:
        _refuse_dm(channel)
    channel.agents.add(agent)
    _log_change(actor, channel)


@transaction.atomic
def remove_agent(*, actor: Actor, channel: Channel, agent: Agent) -> None:
    _check_runs_it_or_is(actor, channel, agent.owner_id)
    _refuse_dm(channel)
    channel.agents.remove(agent)
    _log_change(actor, channel)


@transaction.atomic
def add_person(*, actor: Actor, channel: Channel, person: Owner) -> None:
    check_owner(actor, channel.account.owner_id, what="channel")
    if person.pk == channel.account.owner_id:
        return
    _refuse_dm(channel)
    if channel.account.user_id:
        raise Conflict("This channel is private to one end user.")
    channel.people.add(person)
    _log_change(actor, channel)


@transaction.atomic
def remove_person(*, actor: Actor, channel: Channel, person: Owner) -> None:
    """Their agents leave with them."""
    _check_runs_it_or_is(actor, channel, person.pk)
    if person.pk == channel.account.owner_id:
        raise Conflict("A channel's owner cannot leave it. Delete the channel instead.")
    channel.people.remove(person)
    channel.agents.remove(*person.agents.all())
    _log_change(actor, channel)


def _check_runs_it_or_is(actor: Actor, channel: Channel, owner_id: int) -> None:
    allowed = owner_id if actor.acts_for(owner_id) else channel.account.owner_id
    check_owner(actor, allowed, what="channel")


def _refuse_dm(channel: Channel) -> None:
    if channel.is_dm:
        raise Conflict("A DM has one person and one agent, and its members cannot change.")


def _log_change(actor: Actor, channel: Channel) -> None:
    log(actor, Verb.CHANGED_MEMBERS, owner_id=channel.account.owner_id, subject=channel.pk)
