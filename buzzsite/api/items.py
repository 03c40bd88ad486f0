from collections.abc import Sequence
from typing import Any, NotRequired
from uuid import UUID

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from typing_extensions import TypedDict

from buzzsite.api.messages import MessageBody, reply_when_finished
from buzzsite.api.protocol.fields import Body, optional
from buzzsite.api.protocol.paging import PageQuery, page
from buzzsite.api.protocol.resource import AgentResource, idempotent
from buzzsite.api.protocol.schema import operation, page_of
from buzzsite.api.replies.conversations import MessageJSON, message_json
from memories.access import find
from memories.limits import MESSAGE_BYTES, MESSAGES_PER_CALL, check_json
from sessions_app.access import find_session
from sessions_app.actions.drafts import check_count
from sessions_app.actions.forgetting.sweeping import settle
from sessions_app.actions.items import Item, erase_item, erase_items, items_of
from sessions_app.actions.messages import store_messages
from sessions_app.models import Message


class ItemBody(MessageBody):
    extra = optional(serializers.DictField, "Yours to use, up to 1 MiB. It is sealed.")


class ItemsBody(Body):
    messages = serializers.ListField(child=ItemBody(), max_length=MESSAGES_PER_CALL)
    history = optional(serializers.BooleanField, "No commands, and no learning.")

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data.get("messages"), list):
            check_count(len(data["messages"]))
        return super().to_internal_value(data)


class ItemJSON(MessageJSON):
    name: NotRequired[str]
    tool_call_id: NotRequired[str]
    tool_calls: NotRequired[list[dict[str, Any]]]
    extra: NotRequired[dict[str, Any]]


class AddedJSON(TypedDict):
    ids: list[UUID]


class Items(AgentResource):
    @operation(
        "add_items",
        body=ItemsBody,
        reply=AddedJSON,
        creates=True,
        example={"messages": [{"role": "user", "content": "Hello.", "extra": {"run": "r1"}}]},
    )
    @idempotent
    def create(self, request: Request, id: UUID) -> Response:
        """Posts messages for a framework's adapter, each with what else it needs in `extra`."""
        session, fields = find_session(self.notebook, id), self.body(ItemsBody)
        items = [
            Item(**{name: value for name, value in message.items() if value is not None})
            for message in fields["messages"]
        ]
        for index, item in enumerate(items):
            check_json(item.extra, field=f"messages[{index}].extra", limit=MESSAGE_BYTES)
        stored = store_messages(
            actor=self.actor,
            notebook=self.own_notebook,
            session=session,
            drafts=items,
            history=fields.get("history", False),
        )
        return reply_when_finished(stored, lambda posted: {"ids": [m.pk for m in posted.messages]})

    @operation("list_items", query=PageQuery, reply=page_of(ItemJSON))
    def list(self, request: Request, id: UUID) -> Response:
        """This notebook's messages since the last reset, without any that were forgotten."""

        def render(rows: Sequence[Message]) -> Any:
            return [{**message_json(row), **row.details} for row in rows]

        settle(self.notebook)
        items = items_of(self.notebook, find_session(self.notebook, id))
        return page(request, items.defer("sealed_vector"), render, by="position")

    @operation("erase_item")
    def destroy(self, request: Request, id: UUID, item: UUID) -> Response:
        """Blanks one message of a DM. What was learned from it stays."""
        session = find_session(self.notebook, id)
        found = find(items_of(self.notebook, session), item, what="item")
        erase_item(actor=self.actor, notebook=self.notebook, session=session, item=found)
        return Response(status=204)

    @operation("erase_items")
    def clear(self, request: Request, id: UUID) -> Response:
        """Blanks all of a DM's messages, and resets its session. Memory stays."""
        session = find_session(self.notebook, id)
        erase_items(actor=self.actor, notebook=self.notebook, session=session)
        return Response(status=204)
