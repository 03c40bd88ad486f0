from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Q
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from typing_extensions import TypedDict

from buzzsite.api.protocol.fields import Body, Text, optional
from buzzsite.api.protocol.idempotency import Unfinished
from buzzsite.api.protocol.paging import PageQuery, page
from buzzsite.api.protocol.resource import AgentResource, idempotent
from buzzsite.api.protocol.schema import operation, page_of
from buzzsite.api.replies.conversations import MessageJSON, SessionMessageJSON, message_json
from buzzsite.api.replies.notebooks import MemoryJSON, memory_json
from memories.access import find_channel
from memories.errors import Invalid
from memories.limits import MESSAGES_PER_CALL
from sessions_app.access import find_session, find_turn
from sessions_app.actions.drafts import Draft, check_count, words_of
from sessions_app.actions.forgetting.sweeping import settle
from sessions_app.actions.messages import Posted, Stored, store_messages
from sessions_app.models import Message, Role


class SendersTime(serializers.DateTimeField):
    """Keeps the offset, which says what day the sender means by "yesterday"."""

    def enforce_timezone(self, value: datetime) -> datetime:
        checked = super().enforce_timezone(value)
        return value if value.tzinfo else checked


@extend_schema_field(
    {
        "oneOf": [
            {"type": "string", "nullable": True},
            {"type": "array", "items": {"type": "object", "additionalProperties": {}}},
        ]
    }
)
class Content(Text):
    def to_internal_value(self, data: Any) -> str:
        try:
            return words_of(data)
        except Invalid as refusal:
            raise serializers.ValidationError(refusal.message) from None


# Not a Body: messages come straight from model SDKs, with fields that are no concern of ours.
class MessageBody(serializers.Serializer):
    role = serializers.ChoiceField(Role.choices)
    content = optional(
        Content,
        "Up to 1 MiB. Of content parts, the text is kept.",
        allow_null=True,
        allow_blank=True,
    )
    speaker = optional(Text, "An opaque id. Absent: the notebook's person.", allow_null=True)
    name = optional(Text, "A result's tool, or what a user is called.", allow_null=True)
    thread = Text(required=False, allow_null=True)
    created_at = SendersTime(required=False, allow_null=True)
    tool_call_id = Text(required=False, allow_null=True)
    tool_calls = optional(
        serializers.ListField, "As OpenAI has them.", child=serializers.DictField(), allow_null=True
    )


class BatchBody(Body):
    messages = serializers.ListField(child=MessageBody(), max_length=MESSAGES_PER_CALL)
    history = optional(serializers.BooleanField, "Old messages: no commands, no learning.")
    reply_to = optional(
        Text, "The user message that these answer, if others may have spoken since."
    )

    def to_internal_value(self, data: Any) -> Any:
        # DRF would validate every message before it counted them.
        if isinstance(data.get("messages"), list):
            check_count(len(data["messages"]))
        return super().to_internal_value(data)


class HistoryFilter(PageQuery):
    thread = Text(required=False)


class CommandJSON(TypedDict):
    action: str
    reply: str
    memories: list[MemoryJSON]


class PostedJSON(TypedDict):
    ids: list[UUID]
    commands: list[CommandJSON]


def reply_when_finished(stored: Stored, render: Callable[[Posted], Any]) -> Response:
    def finish() -> Response:
        return Response(render(stored.finish()), status=201)

    return Unfinished(render(stored.so_far()), finish=finish) if stored.commands else finish()


def _posted_json(posted: Posted) -> PostedJSON:
    commands: list[CommandJSON] = [
        {"action": done.action, "reply": done.reply, "memories": [*map(memory_json, done.memories)]}
        for done in posted.commands
    ]
    return {"ids": [message.pk for message in posted.messages], "commands": commands}


class Messages(AgentResource):
    @operation(
        "post_messages",
        body=BatchBody,
        reply=PostedJSON,
        creates=True,
        example={"messages": [{"role": "user", "content": "I prefer bullet points."}]},
    )
    @idempotent
    def create(self, request: Request, id: UUID) -> Response:
        """Stores all of them or none. Commands in plain speech are carried out at once."""
        session, fields = find_session(self.notebook, id), self.body(BatchBody)
        reply_to = None
        if "reply_to" in fields:
            reply_to = find_turn(
                self.notebook, fields["reply_to"], channel=session.channel, field="reply_to"
            )
        stored = store_messages(
            actor=self.actor,
            notebook=self.own_notebook,
            session=session,
            drafts=[
                Draft(**{name: value for name, value in message.items() if value is not None})
                for message in fields["messages"]
            ],
            history=fields.get("history", False),
            reply_to=reply_to,
        )
        return reply_when_finished(stored, _posted_json)

    @operation("list_session_messages", query=PageQuery, reply=page_of(SessionMessageJSON))
    def of_session(self, request: Request, id: UUID) -> Response:
        """Since the last reset, with this notebook's own tool calls, and nothing forgotten."""
        notebook = self.notebook
        session = find_session(notebook, id)
        settle(notebook)
        messages = session.messages.filter(
            Q(in_history=True) | Q(notebook=notebook),
            position__gt=session.starts_after,
            withheld=False,
        )

        def render(rows: Sequence[Message]) -> list[Any]:
            return [
                {**message_json(row), "trace": row.trace_id, **row.tool_details}
                if row.notebook_id == notebook.pk
                else {**message_json(row), "trace": None}
                for row in rows
            ]

        return page(request, messages.prefetch_related("channel"), render, by="position")

    @operation("list_channel_messages", query=HistoryFilter, reply=page_of(MessageJSON))
    def of_channel(self, request: Request, id: UUID) -> Response:
        """The history that every member sees, oldest first."""
        messages = find_channel(self.notebook, id).messages.filter(in_history=True)
        if thread := self.query(HistoryFilter).get("thread"):
            messages = messages.filter(thread=thread)
        return page(request, messages, lambda rows: [*map(message_json, rows)], by="position")
