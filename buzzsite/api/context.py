from uuid import UUID

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from typing_extensions import TypedDict

from buzzsite.api.protocol.fields import Body, Text, optional
from buzzsite.api.protocol.resource import AgentResource
from buzzsite.api.protocol.schema import operation
from buzzsite.api.replies.conversations import (
    LineJSON,
    PassageJSON,
    TraceJSON,
    line_json,
    passage_json,
    trace_json,
)
from buzzsite.api.replies.notebooks import MemoryJSON, memory_json
from memories.limits import MESSAGE_BYTES, check_text
from sessions_app.access import find_session, find_turn, latest_turn
from sessions_app.actions.contexts import build_context
from sessions_app.actions.traces import find_trace
from sessions_app.context.layers import read_layers
from sessions_app.llm.tokens import DEFAULT_BUDGET


class ContextBody(Body):
    message = optional(Text, "The turn being answered. Default: the latest.", allow_null=True)
    query = optional(Text, "What to recall. Default: the turn's text.", allow_null=True)
    budget_tokens = serializers.IntegerField(min_value=1, max_value=10**6, default=DEFAULT_BUDGET)


class ChosenMemoryJSON(MemoryJSON):
    why: str
    score: float | None


class ContextJSON(TypedDict):
    system: str
    system_stable: str
    system_turn: str
    history: list[LineJSON]
    memories: list[ChosenMemoryJSON]
    passages: list[PassageJSON]
    tokens: int
    trace: UUID | None
    message: UUID | None


class Contexts(AgentResource):
    @operation(
        "build_context", body=ContextBody, reply=ContextJSON, example={"budget_tokens": 1500}
    )
    def create(self, request: Request, id: UUID) -> Response:
        """Send `system` and then `history` to your model. `message` is the turn's id."""
        session, fields = find_session(self.notebook, id), self.body(ContextBody)
        if (query := fields.get("query")) is not None:
            check_text(query, field="query", limit=MESSAGE_BYTES)
        turn = (
            find_turn(self.notebook, fields["message"], channel=session.channel)
            if fields.get("message")
            else latest_turn(session)
        )
        context = build_context(
            actor=self.actor,
            notebook=self.own_notebook,
            session=session,
            turn=turn,
            query=query,
            budget_tokens=fields["budget_tokens"],
        )
        prompt = context.prompt
        memories = [
            {**memory_json(context.memories[line.id]), "why": line.why, "score": line.score}
            for line in prompt.memories
        ]
        return Response(
            {
                "system": prompt.system,
                "system_stable": prompt.system_stable,
                "system_turn": prompt.system_turn,
                "history": [line_json(line) for line in prompt.history],
                "memories": memories,
                "passages": [passage_json(passage) for passage in prompt.passages],
                "tokens": prompt.tokens,
                "trace": context.trace.pk if context.trace else None,
                "message": turn.pk if turn else None,
            }
        )

    @operation("get_trace", reply=TraceJSON)
    def trace(self, request: Request, id: UUID) -> Response:
        """What went into a context, by layer, and what the budget left out."""
        trace = find_trace(actor=self.actor, notebook=self.notebook, pk=id)
        return Response(trace_json(read_layers(trace)))
