"""Describes the API for drf-spectacular, adding what all routes share."""

from collections.abc import Callable
from functools import cache
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import ResolvedComponent, resolve_type_hint
from drf_spectacular.utils import OpenApiExample, OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework.serializers import Serializer
from typing_extensions import TypedDict, get_type_hints, is_typeddict

F = TypeVar("F", bound=Callable[..., Any])

FAILURES = {
    "400": "The input is wrong. `field` says where.",
    "401": "The token is missing, unknown or revoked.",
    "404": "It does not exist, or this token may not see it.",
    "409": "It conflicts with what is stored.",
    "410": "A retried request returned a memory that has since been forgotten.",
    "412": "`If-Match` names a version that is no longer current.",
    "413": "The input is past a size limit.",
    "415": "The body is not JSON.",
    "429": "The token is past its rate limit. See `Retry-After`.",
    "503": "The database is busy or out of reach.",
    "507": "The server's disk is full. Nothing was changed.",
}
READ_FAILURES = ("400", "401", "404", "429", "503")

IF_MATCH = OpenApiParameter(
    "If-Match", str, "header", description='The version that you last read, such as `"3"`.'
)


class Fault(TypedDict):
    code: str
    message: str
    field: str | None


class ErrorJSON(TypedDict):
    error: Fault


@cache
def page_of(record: type) -> type:
    name = record.__name__.removesuffix("JSON")
    return TypedDict(f"{name}Page", {"results": list[record], "next": str | None})  # type: ignore[operator, valid-type]


def operation(
    name: str,
    *,
    body: type[Serializer] | None = None,
    query: type[Serializer] | None = None,
    reply: type | None = None,
    creates: bool = False,
    if_match: bool = False,
    example: dict[str, Any] | None = None,
) -> Callable[[F], F]:
    """Declare a route. `reply` is a TypedDict, or None for 204; `creates` adds 201 to 200."""
    statuses = (204,) if reply is None else (200, 201) if creates else (200,)
    described = {200: "Done.", 201: "Created.", 204: "Done, with nothing to return."}
    describe = extend_schema(
        operation_id=name,
        summary=name.replace("_", " ").capitalize(),
        request=body,
        parameters=[*([query] if query else []), *([IF_MATCH] if if_match else [])],
        responses={status: OpenApiResponse(reply, described[status]) for status in statuses},
        examples=[OpenApiExample("Example", example, request_only=True)] if example else None,
    )
    return lambda handler: describe(takes_query(query)(handler))


def takes_query(form: type[Serializer] | None) -> Callable[[F], F]:
    """Any query parameter that the form lacks is refused."""

    def mark(handler: F) -> F:
        handler.query_form = form  # type: ignore[attr-defined]
        return handler

    return mark


class ApiSchema(AutoSchema):
    def get_override_parameters(self) -> list[Any]:
        parameters = []
        if hasattr(type(self.view), "notebook"):
            parameters += [
                OpenApiParameter("user_id", str, description="The end user, if not the owner."),
                OpenApiParameter("X-Buzzsite-User", str, "header", description="As `user_id`."),
                OpenApiParameter("agent", str, description="The agent, for an owner's token."),
            ]
        if hasattr(getattr(self.view, self.view.action, None), "idempotent"):  # type: ignore[attr-defined]
            description = "Any unique text. For a day, a retry gets the first reply again."
            parameters.append(
                OpenApiParameter("Idempotency-Key", str, "header", description=description)
            )
        return parameters

    def _is_list_view(self, serializer: Any = None) -> bool:
        return False  # Replies say for themselves whether they are pages.

    def _get_response_bodies(self, direction: Any = "response") -> Any:
        failures = {
            status: {"description": description, "content": self._content(ErrorJSON)}
            for status, description in FAILURES.items()
            if self.method != "GET" or status in READ_FAILURES
        }
        return {**super()._get_response_bodies(direction), **failures}

    def _get_response_for_code(self, serializer: Any, *args: Any, **kwargs: Any) -> Any:
        record = getattr(serializer, "response", None)
        if isinstance(record, type) and issubclass(record, dict):
            return {"description": serializer.description, "content": self._content(record)}
        return super()._get_response_for_code(serializer, *args, **kwargs)

    def _content(self, record: type) -> dict[str, Any]:
        return {"application/json": {"schema": self._described(record)}}

    def _described(self, hint: Any) -> Any:
        """Each record is a named component, so that generated code has a type for it."""
        if get_origin(hint) is list:
            return {"type": "array", "items": self._described(get_args(hint)[0])}
        if isinstance(hint, UnionType) and is_typeddict(record := get_args(hint)[0]):
            return {"allOf": [self._described(record)], "nullable": True}
        schema = resolve_type_hint(hint)
        if not is_typeddict(hint):
            return schema
        schema["properties"] = {
            name: self._described(inner) for name, inner in get_type_hints(hint).items()
        }
        name = hint.__name__.removesuffix("JSON")
        component = ResolvedComponent(name, ResolvedComponent.SCHEMA, schema, hint)
        self.registry.register_on_missing(component)
        return component.ref

    def _map_serializer(self, *args: Any, **kwargs: Any) -> Any:
        """Generators of TypeScript take a field with a `default` for one that is always there."""
        schema = super()._map_serializer(*args, **kwargs)
        for field in schema.get("properties", {}).values():
            if "default" in field:
                said = f"{field.get('description', '')} Default: {field.pop('default')}."
                field["description"] = said.strip()
        return schema


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = "buzzsite.callers.authentication.BearerAuthentication"
    name = "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
