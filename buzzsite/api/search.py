from dataclasses import replace
from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from buzzsite.api.filters import Filters, read_filter
from buzzsite.api.protocol.fields import Body, Text, optional
from buzzsite.api.protocol.paging import whole
from buzzsite.api.protocol.resource import AgentResource
from buzzsite.api.protocol.schema import operation, page_of
from buzzsite.api.replies.conversations import FoundMessageJSON, message_json
from buzzsite.api.replies.notebooks import FoundMemoryJSON, memory_json
from memories.access import Reach, find_channel
from memories.actions.use import recall
from memories.limits import MESSAGE_BYTES, check_text
from memories.models import Channel
from sessions_app.access import find_turn, reach_of, reach_without_turn
from sessions_app.actions.forgetting.sweeping import settle
from sessions_app.recall.search import search_messages


class SearchBody(Body):
    query = Text()
    limit = serializers.IntegerField(min_value=1, max_value=1000, default=10)
    channel = optional(Text, "A channel's id.", allow_null=True)
    message = optional(Text, "The turn being answered, which sets the reach.", allow_null=True)

    def validate_query(self, query: str) -> str:
        check_text(query, field="query", limit=MESSAGE_BYTES)
        return query


class MemorySearchBody(SearchBody, Filters):
    pass


class Search(AgentResource):
    @operation(
        "search_memories",
        body=MemorySearchBody,
        reply=page_of(FoundMemoryJSON),
        example={"query": "Where is staging?", "limit": 5},
    )
    def memories(self, request: Request) -> Response:
        """Global memories and the channel's, best first. What an agent finds counts as used."""
        fields = self.body(MemorySearchBody)
        reach = self._reach(fields, self._channel(fields))
        fields.pop("channel", None)  # Here it widens the reach, and is no filter.
        found = recall(
            actor=self.actor,
            reach=replace(reach, revision=self.notebook.revision),
            query=fields["query"],
            limit=fields["limit"],
            wanted=read_filter(self.notebook, fields),
        )
        return whole(
            [{**memory_json(m.memory), "score": m.score, "relevant": m.relevant} for m in found]
        )

    @operation(
        "search_messages",
        body=SearchBody,
        reply=page_of(FoundMessageJSON),
        example={"query": "What did we decide about the launch date?"},
    )
    def messages(self, request: Request) -> Response:
        """The history of the agent's channels, or of one of them, best first."""
        fields = self.body(SearchBody)
        channel = self._channel(fields)
        reach = self._reach(fields, None if fields.get("message") else channel)
        settle(self.notebook)
        found = search_messages(reach, fields["query"], limit=fields["limit"], channel=channel)
        return whole([{**message_json(m.message), "score": m.score} for m in found])

    def _channel(self, fields: dict[str, Any]) -> Channel | None:
        return find_channel(self.notebook, fields["channel"]) if fields.get("channel") else None

    def _reach(self, fields: dict[str, Any], channel: Channel | None) -> Reach:
        if not fields.get("message"):
            return reach_without_turn(self.notebook, channel)
        turn = find_turn(self.notebook, fields["message"], channel=channel)
        return reach_of(self.notebook, turn.channel, turn)
