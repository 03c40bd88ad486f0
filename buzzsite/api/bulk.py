"""Saving and forgetting many memories in one call."""

from typing import Any
from uuid import UUID

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from typing_extensions import TypedDict

from buzzsite.api.filters import PlaceFilters, read_filter
from buzzsite.api.memories import ErasedJSON, MemoryBody, read_attributes
from buzzsite.api.protocol.fields import Body, optional
from buzzsite.api.protocol.resource import AgentResource, idempotent
from buzzsite.api.protocol.schema import operation
from buzzsite.api.replies.notebooks import WrittenMemoryJSON, written_json
from memories.actions.forget import forget_many
from memories.actions.remember_all import Item, check_count, naming_item, remember_all
from memories.errors import Invalid
from memories.limits import MEMORIES_PER_CALL


class MemoriesBody(Body):
    memories = serializers.ListField(child=MemoryBody(), min_length=1, max_length=MEMORIES_PER_CALL)

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict) and isinstance(data.get("memories"), list):
            check_count(len(data["memories"]))
        return super().to_internal_value(data)


class SelectionBody(Body, PlaceFilters):
    ids = optional(
        serializers.ListField,
        "Any that this notebook does not hold are passed over.",
        child=serializers.UUIDField(),
        max_length=MEMORIES_PER_CALL,
    )
    redact = optional(serializers.BooleanField, "Also blank the messages that they came from.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        # Ignoring one that was left empty by mistake would erase more than was meant.
        for name, value in attrs.items():
            if value in ([], {}):
                raise Invalid("It must not be empty. Nothing was forgotten.", field=name)
        if not attrs.keys() - {"redact"}:
            raise Invalid("Send ids, or at least one filter. Nothing was forgotten.", field="ids")
        return attrs


class SavedMemoriesJSON(TypedDict):
    results: list[WrittenMemoryJSON]
    evicted: list[UUID]


class Bulk(AgentResource):
    @operation(
        "save_memories",
        body=MemoriesBody,
        reply=SavedMemoriesJSON,
        creates=True,
        example={"memories": [{"text": "Refunds take five days.", "topics": ["billing"]}]},
    )
    @idempotent
    def save(self, request: Request) -> Response:
        """Saves all, in their order, or none. Over 100 are embedded in the background."""
        items = []
        for place, fields in enumerate(self.body(MemoriesBody)["memories"]):
            with naming_item(place):
                attributes: Any = read_attributes(self.notebook, fields, channel=None)
            items.append(Item(attributes.pop("text"), attributes))
        saved, evicted = remember_all(actor=self.actor, notebook=self.own_notebook, items=items)
        body = {"results": [written_json(each) for each in saved], "evicted": evicted}
        return Response(body, status=201 if any(each.created for each in saved) else 200)

    @operation(
        "forget_memories",
        body=SelectionBody,
        reply=ErasedJSON,
        example={"topics": ["billing"], "created_before": "2026-01-01T00:00:00Z"},
    )
    @idempotent
    def forget(self, request: Request) -> Response:
        """Erases for good the memories, in any state, that meet every condition given."""
        asked = self.body(SelectionBody)
        wanted, notebook = read_filter(self.notebook, asked), self.notebook
        if notebook._state.adding:
            return Response({"erased": 0})
        memories = notebook.memories.all()
        erased = forget_many(
            actor=self.actor,
            notebook=notebook,
            memories=memories.filter(pk__in=asked["ids"]) if "ids" in asked else memories,
            wanted=wanted,
            redact=asked.get("redact", False),
        )
        return Response({"erased": erased})
