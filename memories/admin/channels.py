from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Q

from memories.access import Actor, find_person
from memories.actions import channels
from memories.admin.forms import UNCHANGED, ActionForm, FreshForm, LinesField
from memories.admin.viewing import column
from memories.admin.writing import ActionAdmin
from memories.errors import NotFound
from memories.models import Agent, Channel, ChannelKind, Notebook


class AddChannel(ActionForm):
    notebook = forms.ModelChoiceField(Notebook.objects.none(), help_text="Its agent joins it.")
    kind = forms.ChoiceField(choices=ChannelKind.choices)
    model_fields = ("name", "shared")
    field_order = ["notebook", "name", "kind"]

    def prepare(self) -> None:
        self.offer_notebooks()

    def perform(self) -> Channel:
        channel, self.is_new = channels.open_channel(actor=self.actor, **self.cleaned_data)
        return channel

    def outcome(self, row: Any) -> str:
        return "" if self.is_new else f"That channel exists already. {UNCHANGED}"


class ChangeMembers(ActionForm, FreshForm):
    people = LinesField(help_text="The usernames of members besides its owner.")
    agents = forms.ModelMultipleChoiceField(
        Agent.objects.none(), required=False, widget=forms.CheckboxSelectMultiple
    )

    def prepare(self) -> None:
        channel = self.instance
        self.old_people = {
            person.username: person for person in channel.people.order_by("username")
        }
        self.old_agents = set(channel.agents.all())
        self.initial.update(people=list(self.old_people), agents=list(self.old_agents))
        of_members = Q(owner=channel.account.owner_id) | Q(owner__in=self.old_people.values())
        field: Any = self.fields["agents"]
        field.queryset = Agent.objects.filter(of_members, retired_at=None).select_related("owner")
        field.label_from_instance = lambda agent: f"{agent.owner}: {agent}"

    def perform(self) -> Channel:
        actor, channel = self.actor, self.instance
        names, agents = set(self.cleaned_data["people"]), set(self.cleaned_data["agents"])
        for agent in self.old_agents - agents:
            channels.remove_agent(actor=actor, channel=channel, agent=agent)
        for agent in agents - self.old_agents:
            channels.add_agent(actor=actor, channel=channel, agent=agent)
        for name in self.old_people.keys() - names:
            channels.remove_person(actor=actor, channel=channel, person=self.old_people[name])
        for name in names - self.old_people.keys():
            try:
                person = find_person(name)
            except NotFound:
                raise NotFound(f"account: {name}", field="people") from None
            channels.add_person(actor=actor, channel=channel, person=person)
        return channel


@admin.register(Channel)
class ChannelAdmin(ActionAdmin):
    owner_path = "account__owner"
    related = ("dm_agent",)
    add_form, change_form = AddChannel, ChangeMembers
    consequences = (
        "Its history, canvas, sessions and key are destroyed, and so is every member's memory "
        "that is scoped to it."
    )
    readonly_fields = ["agents", "people"]
    list_display = ["__str__", column("account__user_id", "end user"), "dm_agent", "shared"]
    list_filter = ["shared", ("dm_agent", admin.EmptyFieldListFilter), "master_id"]
    search_fields = ["name", "account__user_id"]
    ordering = ["-created_at"]

    def is_editable(self, row: Channel) -> bool:
        return not row.is_dm

    def erase(self, actor: Actor, row: Channel) -> None:
        channels.delete_channel(actor=actor, channel=row)
