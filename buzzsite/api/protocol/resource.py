"""What every route shares: who is calling, which notebook they mean, and how input is read."""

import re
from collections.abc import Callable, Mapping
from functools import cached_property, wraps
from typing import Any, cast

from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import ListField, Serializer
from rest_framework.viewsets import ViewSet

from buzzsite.api.protocol.idempotency import once
from buzzsite.callers import naming
from memories.access import Actor, check_owner
from memories.actions import bookkeeping
from memories.actions.notebooks import open_notebook, peek_notebook
from memories.actions.tokens import actor_of
from memories.errors import Invalid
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
        for name, value in (*naming.query_of(request).items(), *kwargs.items()):
            check_characters(name, field=None)
            check_characters(str(value), field=name)
        self.named_user = naming.named_user(self.actor, request)
        if naming.HEADERS["speaker"] in request.headers:
            message = "On this API, each message names its own `speaker`."
            raise Invalid(message, field=naming.HEADERS["speaker"])
        if handler := getattr(self, self.action or "", None):
            _check_query(request, getattr(handler, "query_form", None))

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
        naming.check_messages(self.request.data, self.named_user)
        return _validated(form(data=self.request.data, **options))

    def query(self, form: type[Serializer]) -> dict[str, Any]:
        asked = {
            name: values if isinstance(form._declared_fields.get(name), ListField) else values[-1]
            for name, values in self.request.query_params.lists()
        }
        return _validated(form(data=asked))


class OwnerResource(Resource):
    """Routes that an agent's token cannot see."""

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        check_owner(self.actor, self.owner.pk, what="route")


class AgentResource(Resource):
    @cached_property
    def agent(self) -> Agent:
        return naming.agent_for(self.actor, self.request)

    @cached_property
    def user_id(self) -> str:
        return naming.user_id_for(self.actor, self.agent, self.named_user)

    @cached_property
    def notebook(self) -> Notebook:
        notebook = peek_notebook(actor=self.actor, agent=self.agent, user_id=self.user_id)
        if self.request.method == "GET":  # It should show the use of a search just before it.
            bookkeeping.flush(notebook.account_id, timeout=0.1)
        return notebook

    @cached_property
    def own_notebook(self) -> Notebook:
        """For a write that may be this end user's first."""
        if not self.notebook._state.adding:
            return self.notebook
        return open_notebook(actor=self.actor, agent=self.agent, user_id=self.user_id)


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


def _check_query(request: Request, form: type[Serializer] | None) -> None:
    """A filter that was ignored would give a wrong result that looks like a right one."""
    # The class's own, since making a serializer copies every field.
    fields = form._declared_fields if form else {}
    for name, values in request.query_params.lists():
        if name in ("agent", "user_id"):
            continue
        if name not in fields:
            known = ", ".join(sorted({*fields, "agent", "user_id"}))
            raise Invalid(
                f"There is no such parameter. This route takes {known}.", field=name[:100]
            )
        if len(set(values)) > 1 and not isinstance(fields[name], ListField):
            raise Invalid("This parameter takes one value.", field=name)


def _validated(form: Serializer) -> dict[str, Any]:
    form.is_valid(raise_exception=True)
    return dict(form.validated_data)
