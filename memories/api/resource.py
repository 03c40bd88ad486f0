"""What every route shares: who is calling, which notebook they mean, and how input is read."""

import re
from collections.abc import Callable, Mapping
from functools import cached_property, wraps
from typing import Any, cast

from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.viewsets import ViewSet

from memories.access import Actor, check_owner, find_agent
from memories.actions.notebooks import open_notebook, peek_notebook
from memories.actions.tokens import actor_of
from memories.api.idempotency import once
from memories.errors import Invalid, NotFound
from memories.limits import check_characters
from memories.models import Agent, Notebook, Owner, Token

Handler = Callable[..., Response]


class AlwaysJSON(DefaultContentNegotiation):
    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


class Resource(ViewSet):
    content_negotiation_class = AlwaysJSON

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        for name, value in (*request.query_params.items(), *kwargs.items()):
            check_characters(str(value), field=name)

    def finalize_response(self, request: Request, response: Any, *args: Any, **kw: Any) -> Any:
        response["Cache-Control"] = "no-store"
        return super().finalize_response(request, response, *args, **kw)

    @cached_property
    def actor(self) -> Actor:
        return actor_of(cast(Token, self.request.auth))

    @property
    def owner(self) -> Owner:
        return cast(Owner, self.request.user)

    @property
    def version(self) -> int | None:
        """The version that If-Match expects."""
        header = self.request.headers.get("If-Match", "*").strip()
        if header == "*":
            return None
        if match := re.fullmatch(r'(?:W/)?"?([0-9]{1,9})"?', header):
            return int(match[1])
        raise Invalid('Send one version in quotes, such as "3".', field="If-Match")

    def body(self, form: type[Serializer], **options: Any) -> dict[str, Any]:
        return _validated(form(data=self.request.data, **options))

    def query(self, form: type[Serializer]) -> dict[str, Any]:
        return _validated(form(data=self.request.query_params.dict()))


class OwnerResource(Resource):
    """Routes that an agent's token cannot see."""

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        check_owner(self.actor, self.owner.pk, what="route")


class AgentResource(Resource):
    @cached_property
    def agent(self) -> Agent:
        return agent_for(self.actor, self.request.query_params.get("agent"))

    @cached_property
    def user_id(self) -> str:
        return user_id_for(self.actor, self.agent, self.request.query_params.get("user_id"))

    @cached_property
    def notebook(self) -> Notebook:
        return peek_notebook(actor=self.actor, agent=self.agent, user_id=self.user_id)

    @cached_property
    def own_notebook(self) -> Notebook:
        """For a write that may be this end user's first."""
        if not self.notebook._state.adding:
            return self.notebook
        return open_notebook(actor=self.actor, agent=self.agent, user_id=self.user_id)


def agent_for(actor: Actor, name: str | None) -> Agent:
    if actor.agent:
        if name not in (None, actor.agent.name):
            raise NotFound("agent", field="agent")
        return actor.agent
    if not name or actor.owner is None:
        raise Invalid("An owner's token must name an agent, as in ?agent=NAME.", field="agent")
    return find_agent(actor.owner, name)


def user_id_for(actor: Actor, agent: Agent, user_id: str | None) -> str:
    if user_id is not None and not user_id.strip():
        raise Invalid("A user_id must not be empty.", field="user_id")
    user_id = user_id or actor.user_id
    if agent.require_user_id and not user_id:
        raise Invalid("This agent requires a user_id.", field="user_id")
    return user_id


def idempotent(handler: Handler) -> Handler:
    """Honour Idempotency-Key on a POST that writes."""

    @wraps(handler)
    def guarded(view: Resource, request: Request, **kwargs: Any) -> Response:
        keyed = isinstance(view, AgentResource) and "Idempotency-Key" in request.headers
        notebook = cast(AgentResource, view).own_notebook if keyed else None
        return once(request, notebook, lambda: handler(view, request, **kwargs))

    guarded.idempotent = True  # type: ignore[attr-defined]
    return guarded


def versioned(body: Mapping[str, Any], *, status: int = 200) -> Response:
    return Response(body, status=status, headers={"ETag": f'"{body["version"]}"'})


def _validated(form: Serializer) -> dict[str, Any]:
    form.is_valid(raise_exception=True)
    return dict(form.validated_data)
