from datetime import datetime
from typing import Any
from uuid import UUID

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from typing_extensions import TypedDict

from buzzsite.api.protocol.fields import Body, Text
from buzzsite.api.protocol.paging import PageQuery, page
from buzzsite.api.protocol.resource import OwnerResource, idempotent, versioned
from buzzsite.api.protocol.schema import operation, page_of
from memories.access import agents_of, find_agent
from memories.actions.agents import configure_agent, create_agent, retire_agent
from memories.models import Agent, LearnScope, RecallHistory


class AgentJSON(TypedDict):
    id: UUID
    name: str
    version: int
    created_at: datetime
    retired_at: datetime | None
    model: str
    instructions: str
    thread_scoped_sessions: bool
    add_history_to_messages: bool
    num_history_runs: int
    read_chat_history: bool
    recall_history: RecallHistory
    enable_user_memories: bool
    update_user_memories_after_run: bool
    learn_scope: LearnScope
    learning_instructions: str
    enable_agentic_memory: bool
    create_session_summary: bool
    review_learned: bool
    share_only_marked: bool
    speak_freely: bool
    require_user_id: bool
    owner_speaker: str


def agent_json(agent: Agent) -> dict[str, Any]:
    return {name: getattr(agent, name) for name in AgentJSON.__annotations__}


# In this order, since Body builds only the fields that are declared.
class AgentBody(serializers.ModelSerializer, Body):
    name = Text(max_length=100)
    instructions = Text(required=False, allow_blank=True)
    learning_instructions = Text(required=False, allow_blank=True)

    ignored = tuple(AgentJSON.__annotations__)

    class Meta:
        model = Agent
        fields = ("name", *Agent.SETTINGS)


class Agents(OwnerResource):
    @operation("list_agents", query=PageQuery, reply=page_of(AgentJSON))
    def list(self, request: Request) -> Response:
        return page(request, agents_of(self.owner), lambda agents: [*map(agent_json, agents)])

    @operation(
        "create_agent",
        body=AgentBody,
        reply=AgentJSON,
        creates=True,
        example={"name": "scout", "instructions": "You help with releases."},
    )
    @idempotent
    def create(self, request: Request) -> Response:
        """Finds an agent that has this name and these settings. Other settings are a conflict."""
        fields = self.body(AgentBody)
        agent = agents_of(self.owner).filter(name=fields["name"]).first()
        if agent and all(getattr(agent, name) == value for name, value in fields.items()):
            return versioned(agent_json(agent))
        agent = create_agent(actor=self.actor, owner=self.owner, **fields)
        return versioned(agent_json(agent), status=201)

    @operation("get_agent", reply=AgentJSON)
    def retrieve(self, request: Request, name: str) -> Response:
        return versioned(agent_json(find_agent(self.owner, name)))

    @operation(
        "configure_agent",
        body=AgentBody,
        reply=AgentJSON,
        if_match=True,
        example={"review_learned": True},
    )
    def partial_update(self, request: Request, name: str) -> Response:
        """Its memory and sessions stay as they are."""
        agent = find_agent(self.owner, name)
        fields = self.body(AgentBody, partial=True)
        agent = configure_agent(actor=self.actor, agent=agent, version=self.version, **fields)
        return versioned(agent_json(agent))

    @operation("retire_agent", reply=AgentJSON)
    @idempotent
    def retire(self, request: Request, name: str) -> Response:
        """Revokes its tokens, and destroys its notebooks, workspace, DMs and keys."""
        agent = retire_agent(actor=self.actor, agent=find_agent(self.owner, name))
        return versioned(agent_json(agent))
