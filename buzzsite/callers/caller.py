"""The agent, end user, speaker and place of a request to /v1 or /mcp."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import DisallowedHost
from django.http import HttpRequest

from buzzsite.callers.authentication import admit
from buzzsite.callers.naming import agent_for, named_user, option, user_id_for
from memories.access import Actor
from memories.actions.notebooks import open_notebook, peek_notebook
from memories.actions.tokens import actor_of
from memories.errors import Invalid
from memories.models import Agent, Notebook, Via


@dataclass(frozen=True)
class Caller:
    actor: Actor
    agent: Agent
    user_id: str
    channel: str
    thread: str
    speaker: str
    message: str
    scope: str = ""

    def notebook(self, *, writing: bool = True) -> Notebook:
        get = open_notebook if writing else peek_notebook
        return get(actor=self.actor, agent=self.agent, user_id=self.user_id)


def authenticate(request: HttpRequest, via: Via) -> Actor:
    try:
        request.get_host()
    except DisallowedHost:
        message = "This host name is not in BUZZSITE_ALLOWED_HOSTS."
        raise Invalid(message, field="Host", code="host_not_allowed") from None
    return actor_of(admit(request), via)


def identify(request: HttpRequest, actor: Actor, body: Mapping[str, Any] | None = None) -> Caller:
    """`body` is a request in OpenAI's form, which may name the end user too."""
    agent = agent_for(actor, request)
    return Caller(
        # Even with an owner's token it is the agent that acts here, so what it reads is used.
        actor=Actor(actor.via, actor.owner, agent, actor.user_id),
        agent=agent,
        user_id=user_id_for(actor, agent, named_user(actor, request, body)),
        channel=option(request, "channel") or "",
        thread=option(request, "thread") or "",
        speaker=option(request, "speaker") or "",
        message=option(request, "message") or "",
        scope=option(request, "scope") or "",
    )
