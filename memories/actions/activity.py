"""Writes the activity log."""

from collections.abc import Iterable
from uuid import UUID

from memories.access import Actor
from memories.actions.writes.inserting import insert
from memories.models import Activity, Agent, Verb


def log(
    actor: Actor,
    verb: Verb,
    *,
    agent: Agent | None = None,
    owner_id: int | None = None,
    subject: UUID | None = None,
    count: int = 1,
    code: str = "",
) -> None:
    """Log to the agent's owner, or to `owner_id` for what concerns no agent."""
    insert([_entry(actor, verb, agent, owner_id, subject=subject, count=count, code=code)])


def log_each(
    actor: Actor, verb: Verb, *, agent: Agent, subjects: Iterable[UUID], code: str = ""
) -> None:
    insert([_entry(actor, verb, agent, None, subject=pk, code=code) for pk in subjects])


def _entry(
    actor: Actor, verb: Verb, agent: Agent | None, owner_id: int | None, **details: object
) -> Activity:
    return Activity(
        owner_id=agent.owner_id if agent else owner_id,
        agent=agent,
        verb=verb,
        via=actor.via,
        by=None if actor.agent else actor.owner,
        **details,
    )
