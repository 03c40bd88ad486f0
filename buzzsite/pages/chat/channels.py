"""Channels and DMs: the list, making and deleting them, their members and their canvas."""

from functools import partial
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from buzzsite.pages.agents.agents import own_agent
from buzzsite.pages.documents import edit_document
from buzzsite.pages.forms import ConfirmForm
from buzzsite.pages.page import PageRequest, page, paged, refusals_on
from memories.access import agents_of, channels_seen_by, check_owner, find, find_person
from memories.actions import channels as actions
from memories.actions.notebooks import open_notebook
from memories.errors import Conflict, NotFound
from memories.models import Agent, Channel, ChannelKind, Owner, Verb, Via
from sessions_app.actions.canvas import write_canvas
from sessions_app.chat.speaking import agents_in
from sessions_app.models import Message

PER_PAGE = 50
IN_RAIL = 30


class AgentForm(forms.Form):
    agent = forms.ModelChoiceField(Agent.objects.none(), empty_label=None)

    def __init__(self, data: QueryDict | None, *, agents: QuerySet[Agent]) -> None:
        super().__init__(data)
        self.fields["agent"].queryset = agents  # type: ignore[attr-defined]


class NewChannelForm(AgentForm):
    name = forms.CharField(max_length=255)
    shared = forms.BooleanField(
        label="One room for all end users",
        required=False,
        help_text="Your application's end users can speak here, each with their own notebook.",
    )
    field_order = ["name"]

    def clean_name(self) -> str:
        return self.cleaned_data["name"].removeprefix("#").strip()


class PersonForm(forms.Form):
    name = forms.CharField(
        label="Username",
        max_length=150,
        help_text="They can read the whole history, earlier replies included.",
    )


def seen_channel(request: PageRequest, pk: UUID) -> Channel:
    channels = channels_seen_by(request.owner).select_related("account__owner", "dm_agent")
    return find(channels, pk, what="channel")


def frame(request: PageRequest, channel: Channel) -> dict[str, Any]:
    """What the header and the rail of each of a channel's pages need."""
    rail = _latest_first(request.owner).filter(account__user_id="")[:IN_RAIL]
    return {
        "channel": channel,
        "agents": agents_in(channel, request.owner),
        "end_user": channel.account.user_id,
        "runs_it": channel.account.owner_id == request.owner.pk,
        "rail": sorted(rail, key=lambda listed: (not listed.is_dm, listed.name.casefold())),
    }


@page
def channel_list(request: PageRequest) -> HttpResponse:
    channels = _latest_first(request.owner).prefetch_related("agents")
    own, served = channels.filter(account__user_id=""), channels.exclude(account__user_id="")
    of_end_users = request.GET.get("of") == "end-users"
    context = {
        "page": paged(request, served if of_end_users else own, PER_PAGE),
        "of_end_users": of_end_users,
        "served": served.count(),
        "agents": agents_of(request.owner),
    }
    return render(request, "chat/list.html", context)


@page
def new_channel(request: PageRequest) -> HttpResponse:
    agents = agents_of(request.owner)
    if not agents:
        return redirect("new-agent")
    form = NewChannelForm(request.posted, agents=agents)
    if form.is_valid():
        with refusals_on(form):
            return redirect("channel", _create(request, **form.cleaned_data).pk)
    return render(request, "chat/new.html", {"form": form})


@page
@require_POST
def open_dm(request: PageRequest, pk: UUID) -> HttpResponse:
    agent = own_agent(request, pk)
    # Never an application's DM, whose session would take in what is said here.
    # One that was opened on a page still counts after its agent is renamed.
    opened = request.owner.activity.filter(verb=Verb.CREATED_CHANNEL, via=Via.PAGE, agent=agent)
    dms = _latest_first(request.owner).filter(dm_agent=agent, account__user_id="")
    channel = dms.filter(Q(name=agent.name) | Q(pk__in=opened.values("subject"))).first()
    if channel is None:
        notebook = open_notebook(actor=request.actor, agent=agent)
        channel, _ = actions.open_channel(
            actor=request.actor, notebook=notebook, name=agent.name, kind=ChannelKind.DM
        )
    return redirect("channel", channel.pk)


@page
def delete_channel(request: PageRequest, pk: UUID) -> HttpResponse:
    channel = seen_channel(request, pk)
    check_owner(request.actor, channel.account.owner_id, what="channel")
    form = ConfirmForm(request.posted, name=channel.name)
    if form.is_valid():
        actions.delete_channel(actor=request.actor, channel=channel)
        messages.success(request, "Deleted.")
        return redirect("chat")
    context = {
        "channel": channel,
        "form": form,
        "said": channel.messages.filter(in_history=True).count(),
        # What other owners' agents remember is not for this one to count.
        "memories": channel.memories.filter(account__owner=request.owner).count(),
    }
    return render(request, "chat/delete.html", context)


@page
def canvas(request: PageRequest, pk: UUID) -> HttpResponse:
    channel = seen_channel(request, pk)
    if request.method == "POST":
        _refuse_end_users(channel)
    return edit_document(
        request,
        "chat/canvas.html",
        frame(request, channel) | {"read_only": bool(channel.account.user_id)},
        versions=channel.canvas_versions.all(),
        write=partial(write_canvas, actor=request.actor, channel=channel),
    )


@page
def members(request: PageRequest, pk: UUID) -> HttpResponse:
    channel, actor, posted = seen_channel(request, pk), request.actor, request.POST
    if request.method == "POST":
        _refuse_end_users(channel)
    outside = agents_of(request.owner).exclude(channels=channel)
    agent_form = AgentForm(posted if "agent" in posted else None, agents=outside)
    person_form = PersonForm(posted if "name" in posted else None)
    if agent_form.is_valid():
        with refusals_on(agent_form):
            actions.add_agent(actor=actor, channel=channel, **agent_form.cleaned_data)
            return redirect("channel-members", pk)
    if person_form.is_bound:
        check_owner(actor, channel.account.owner_id, what="channel")
    if person_form.is_valid():
        with refusals_on(person_form):
            person = find_person(person_form.cleaned_data["name"])
            actions.add_person(actor=actor, channel=channel, person=person)
            return redirect("channel-members", pk)
    context = {
        "people": channel.people.order_by("username"),
        "open_to_more": not (channel.is_dm or channel.account.user_id),
        "agent_form": agent_form if agent_form.is_bound or outside.exists() else None,
        "person_form": person_form,
    }
    return render(request, "chat/members.html", frame(request, channel) | context)


@page
@require_POST
def remove_agent(request: PageRequest, pk: UUID, agent_pk: UUID) -> HttpResponse:
    channel = seen_channel(request, pk)
    _refuse_end_users(channel)
    agent = find(channel.agents.all(), agent_pk, what="agent")
    actions.remove_agent(actor=request.actor, channel=channel, agent=agent)
    return redirect("channel-members", pk)


@page
@require_POST
def remove_person(request: PageRequest, pk: UUID, person_pk: int) -> HttpResponse:
    channel = seen_channel(request, pk)
    person = find(channel.people.all(), str(person_pk), what="member")
    actions.remove_person(actor=request.actor, channel=channel, person=person)
    return redirect("chat") if person == request.owner else redirect("channel-members", pk)


def _latest_first(owner: Owner) -> QuerySet[Channel]:
    last = Message.objects.filter(channel=OuterRef("pk")).order_by("-position")
    channels = channels_seen_by(owner).select_related("account__owner", "dm_agent")
    active_at = Coalesce(Subquery(last.values("created_at")[:1]), "created_at")
    return channels.annotate(active_at=active_at).order_by("-active_at", "pk")


def _create(request: PageRequest, *, agent: Agent, name: str, shared: bool) -> Channel:
    notebook = open_notebook(actor=request.actor, agent=agent)
    try:
        channel, is_new = actions.open_channel(
            actor=request.actor, notebook=notebook, name=name, shared=shared
        )
    except NotFound:  # It is there, without this agent.
        is_new = False
    if not is_new:
        raise Conflict("You have a channel of this name already.", field="name")
    return channel


def _refuse_end_users(channel: Channel) -> None:
    if channel.account.user_id:
        raise Conflict("This is an end user's conversation. You can read it, but not change it.")
