"""Creates, configures and retires agents."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.utils import timezone

from memories import limits
from memories.access import Actor, check_owner, find
from memories.actions.activity import log
from memories.actions.attributes import refuse_credentials
from memories.actions.erasure.destroying import Erasure, destroying
from memories.actions.notebooks import open_notebook
from memories.actions.writes.collisions import rerun_on_collision
from memories.errors import Conflict, Invalid, Unreadable
from memories.models import Agent, Owner, Verb, Via
from memories.sealing.fields import SealedSetting


@transaction.atomic
def create_agent(*, actor: Actor, owner: Owner, name: str, **settings: Any) -> Agent:
    check_owner(actor, owner.pk, what="owner")
    agent = Agent(owner=owner)
    _apply(agent, {"name": name, **settings})
    open_notebook(actor=actor, agent=agent)
    log(actor, Verb.CREATED_AGENT, agent=agent, subject=agent.pk)
    return agent


@transaction.atomic
def configure_agent(
    *, actor: Actor, agent: Agent, version: int | None = None, **settings: Any
) -> Agent:
    """Change its name or any of `Agent.SETTINGS`. Its memory and sessions stay as they are."""
    agent = _lock(actor, agent)
    limits.check_version(agent.version, version)
    if any(_differs(agent, name, value) for name, value in settings.items()):
        agent.version += 1
        former_name = agent.name
        _apply(agent, settings)
        if agent.name != former_name:
            _rename_own_dm(agent, former_name)
        log(actor, Verb.CONFIGURED_AGENT, agent=agent, subject=agent.pk)
    return agent


@rerun_on_collision
def retire_agent(*, actor: Actor, agent: Agent) -> Agent:
    """Destroy all that it kept. The row stays, to name it in channels' history and the log."""
    with destroying() as erasure:
        return retire_within(erasure, actor=actor, agent=agent)


def retire_within(erasure: Erasure, *, actor: Actor, agent: Agent) -> Agent:
    agent = _lock(actor, agent)
    agent.retired_at = timezone.now()
    agent.wrapped_key, agent.master_id = b"", ""
    agent.save(update_fields=["retired_at", "wrapped_key", "master_id"])
    agent.tokens.filter(revoked_at=None).update(revoked_at=agent.retired_at)
    erasure.take_notebooks(agent, agent.notebooks.all())
    agent.channels.clear()
    log(actor, Verb.RETIRED_AGENT, agent=agent, subject=agent.pk)
    return agent


def _lock(actor: Actor, agent: Agent) -> Agent:
    check_owner(actor, agent.owner_id, what="agent")
    live = Agent.objects.select_for_update(no_key=True).filter(retired_at=None)
    return find(live, agent.pk, what="agent")


def _rename_own_dm(agent: Agent, former_name: str) -> None:
    """The one that its owner opened on a page. An application finds its DMs by their names."""
    opened = agent.owner.activity.filter(verb=Verb.CREATED_CHANNEL, via=Via.PAGE, agent=agent)
    dms = agent.dms.filter(account__user_id="")
    if not dms.filter(name=agent.name).exists():
        dms.filter(name=former_name, pk__in=opened.values("subject")).update(name=agent.name)


def _differs(agent: Agent, name: str, value: Any) -> bool:
    try:
        return bool(getattr(agent, name, None) != value)
    except Unreadable:  # Writing it anew is the way to mend it.
        return True


def _apply(agent: Agent, settings: dict[str, Any]) -> None:
    for name, value in settings.items():
        if name != "name" and name not in Agent.SETTINGS:
            raise Invalid("An agent has no such setting.", field=name)
        if isinstance(getattr(Agent, name), SealedSetting) and _differs(agent, name, value):
            limits.check_text(value, field=name, limit=limits.MEMORY_BYTES, blank=True)
            refuse_credentials(value, field=name)
        setattr(agent, name, value)
    agent.owner_speaker = agent.owner_speaker or agent.owner.username
    _check(agent)
    try:
        with transaction.atomic():
            agent.save()
    except IntegrityError:
        raise Conflict("You already have an agent of this name.", field="name") from None


def _check(agent: Agent) -> None:
    limits.check_name(agent.name, field="name")
    # The name is one segment of a URL.
    if "/" in agent.name or not agent.name.strip(".") or agent.name != agent.name.strip():
        message = "A name cannot hold a slash, be only dots, or start or end with a space."
        raise Invalid(message, field="name")
    limits.check_name(agent.model, field="model", blank=True)
    limits.check_name(agent.owner_speaker, field="owner_speaker")
    try:
        agent.clean_fields(exclude=["owner"])
    except ValidationError as error:
        field, messages = next(iter(error.message_dict.items()))
        raise Invalid(messages[0], field=field) from None
