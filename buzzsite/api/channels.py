from uuid import UUID

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from buzzsite.api.protocol.fields import Body, Text, optional
from buzzsite.api.protocol.paging import PageQuery, page
from buzzsite.api.protocol.resource import AgentResource, OwnerResource, idempotent
from buzzsite.api.protocol.schema import operation, page_of
from buzzsite.api.replies.notebooks import ChannelJSON, channel_json
from memories.access import (
    channels_of,
    channels_seen_by,
    find,
    find_agent,
    find_channel,
    find_person,
)
from memories.actions import channels
from memories.errors import NotFound
from memories.models import Channel, ChannelKind, Owner


class ChannelBody(Body):
    name = Text()
    kind = serializers.ChoiceField(ChannelKind.choices, required=False)
    shared = optional(serializers.BooleanField, "One room for every user_id.")


class AgentOwnerQuery(serializers.Serializer):
    owner = optional(Text, "Whose agent it is, when the channel's owner removes another's.")


class ChannelMembersJSON(ChannelJSON):
    agents: list[str]
    people: list[str]


class Channels(AgentResource):
    @operation(
        "open_channel",
        body=ChannelBody,
        reply=ChannelJSON,
        creates=True,
        example={"name": "design", "kind": "channel"},
    )
    @idempotent
    def create(self, request: Request) -> Response:
        """Creates it with this agent in it, or finds it. 404 if the agent does not belong."""
        fields = self.body(ChannelBody)
        channel, new = channels.open_channel(actor=self.actor, notebook=self.own_notebook, **fields)
        return Response(channel_json(channel), status=201 if new else 200)

    @operation("list_channels", query=PageQuery, reply=page_of(ChannelJSON))
    def list(self, request: Request) -> Response:
        return page(request, channels_of(self.notebook), lambda rows: [*map(channel_json, rows)])

    @operation("get_channel", reply=ChannelMembersJSON)
    def retrieve(self, request: Request, id: UUID) -> Response:
        channel = find_channel(self.notebook, id)
        people = [channel.account.owner, *channel.people.order_by("username")]
        members = {
            "agents": [agent.name for agent in channel.agents.order_by("name")],
            "people": [person.username for person in people],
        }
        return Response({**channel_json(channel), **members})

    @operation("delete_channel")
    def destroy(self, request: Request, id: UUID) -> Response:
        """Owner token only. Erases its history, its canvas and the memories scoped to it."""
        channels.delete_channel(actor=self.actor, channel=_seen_by(self.owner, id))
        return Response(status=204)


class Members(OwnerResource):
    @operation("add_agent")
    def add_agent(self, request: Request, id: UUID, name: str) -> Response:
        """Brings one of your own agents into a channel that you belong to."""
        channel, agent = _seen_by(self.owner, id), find_agent(self.owner, name)
        channels.add_agent(actor=self.actor, channel=channel, agent=agent)
        return Response(status=204)

    @operation("remove_agent", query=AgentOwnerQuery)
    def remove_agent(self, request: Request, id: UUID, name: str) -> Response:
        channel = _seen_by(self.owner, id)
        whose = self.query(AgentOwnerQuery).get("owner", self.owner.username)
        if whose == self.owner.username:
            agent = find_agent(self.owner, name)
        elif member := channel.agents.filter(owner__username=whose, name=name).first():
            agent = member
        else:
            raise NotFound("agent", field="agent")
        channels.remove_agent(actor=self.actor, channel=channel, agent=agent)
        return Response(status=204)

    @operation("add_person")
    def add_person(self, request: Request, id: UUID, name: str) -> Response:
        """Invites an account to a channel of yours. They may then bring their own agents."""
        channel = _seen_by(self.owner, id)
        channels.add_person(actor=self.actor, channel=channel, person=find_person(name))
        return Response(status=204)

    @operation("remove_person")
    def remove_person(self, request: Request, id: UUID, name: str) -> Response:
        """Their agents leave with them."""
        channel = _seen_by(self.owner, id)
        channels.remove_person(actor=self.actor, channel=channel, person=find_person(name))
        return Response(status=204)


def _seen_by(owner: Owner, pk: UUID) -> Channel:
    return find(channels_seen_by(owner), pk, what="channel", field="channel")
