"""The filters of the Knowledge page, as its address carries them."""

from functools import cached_property
from typing import Any, cast
from urllib.parse import urlencode

from django import forms
from django.db.models import Q, QuerySet
from django.http import QueryDict
from django.urls import reverse

from memories.access import agents_of, channels_seen_by, find, find_agent, memories_of
from memories.errors import Invalid
from memories.models import Account, Channel, Kind, Memory, Owner, Scope, State
from memories.recall.filtering import Filter, select

# No end user's id can be blank, so this one is free to mean the owner's own notebooks.
MINE = " "
# A longer menu is of no use. The Agents pages link to every end user and channel.
MOST_CHOICES = 200

Choices = list[tuple[str, str]]


class Filters(forms.Form):
    """A value that makes no sense is refused, since ignoring it would widen a bulk change."""

    agent = forms.CharField(required=False, strip=False, widget=forms.Select)
    user_id = forms.CharField(label="End user", required=False, strip=False, widget=forms.Select)
    channel = forms.CharField(required=False, widget=forms.Select)
    scope = forms.ChoiceField(required=False, choices=[("", "Any scope"), *Scope.choices])
    kind = forms.ChoiceField(required=False, choices=[("", "Any kind"), *Kind.choices])
    state = forms.ChoiceField(required=False, choices=State.choices, widget=forms.HiddenInput)

    def __init__(self, owner: Owner, asked: QueryDict) -> None:
        super().__init__(asked, auto_id="filter-%s")
        for name in self.errors:
            raise Invalid(f"The filter “{name}” has no such value.", field=name)
        self.owner = owner
        self.chosen = {name: value for name, value in self.cleaned_data.items() if value}
        self.tab = State(self.chosen.get("state", State.ACTIVE))
        user_id = self.cleaned_data["user_id"]
        self.user_id_or_blank: str = "" if user_id == MINE else user_id
        agent, pk = self.chosen.get("agent"), self.chosen.get("channel")
        self.one_agent = find_agent(owner, agent) if agent else None
        self.one_channel = find(_channels(owner), pk, what="channel") if pk else None

    @property
    def narrowed(self) -> bool:
        return bool(self.chosen.keys() - {"state"})

    def memories(self) -> QuerySet[Memory]:
        """Of every state."""
        memories = memories_of(self.owner)
        if self.one_agent:
            memories = memories.filter(notebook__agent=self.one_agent)
        if "user_id" in self.chosen:
            memories = memories.filter(account__user_id=self.user_id_or_blank)
        kind, scope = self.chosen.get("kind"), self.chosen.get("scope")
        return select(memories, Filter(kind=kind, scope=scope, channel=self.one_channel))

    def within_notebooks(self) -> list[tuple[str, str, str]]:
        """The name, value and label of each chosen filter that takes only part of a notebook."""
        return [
            (
                name,
                value,
                _label(self.one_channel) if name == "channel" and self.one_channel else value,
            )
            for name, value in self.chosen.items()
            if name not in ("agent", "user_id")
        ]

    def account(self) -> Account | None:
        """The one whose cap is shown."""
        return self.owner.accounts.filter(user_id=self.user_id_or_blank).first()

    def query(self, **changes: Any) -> str:
        return urlencode({name: value for name, value in (self.chosen | changes).items() if value})

    def notebook_query(self) -> str:
        """For the pages that take one notebook, and no other filter."""
        return urlencode({"agent": self.chosen.get("agent", ""), "user_id": self.user_id_or_blank})

    def url(self, **changes: Any) -> str:
        return f"{reverse('knowledge')}?{self.query(**changes)}".removesuffix("?")

    @cached_property
    def channel_menu(self) -> Choices:
        return channel_choices(channels_seen_by(self.owner), self.one_channel)

    def fill_menus(self) -> None:
        accounts = self.owner.accounts.exclude(user_id="").order_by("user_id")
        users = [*accounts.values_list("user_id", flat=True)[:MOST_CHOICES], self.user_id_or_blank]
        menus = {
            "agent": [("", "All agents"), *agent_choices(self.owner)],
            "user_id": [("", "Everyone"), (MINE, "Only mine")]
            + [(user, user) for user in dict.fromkeys(users) if user],
            "channel": [("", "Any channel"), *self.channel_menu],
        }
        for name, choices in menus.items():
            cast(forms.Select, self.fields[name].widget).choices = choices


def agent_choices(owner: Owner) -> Choices:
    return list(agents_of(owner).values_list("name", "name"))


def channel_choices(channels: QuerySet[Channel], current: Channel | None = None) -> Choices:
    # Imported chats come last, or their thousands would crowd out every other channel.
    listed = channels.select_related("account", "dm_agent").alias(titled=Q(sealed_title__gt=b""))
    listed = listed.order_by("titled", "account__user_id", "name")
    return [
        (str(channel.pk), _label(channel))
        for channel in dict.fromkeys([*listed[:MOST_CHOICES], current])
        if channel
    ]


def _label(channel: Channel) -> str:
    name = f"DM {channel.label} with {channel.dm_agent}" if channel.is_dm else str(channel)
    return f"{name} ({channel.account.user_id})" if channel.account.user_id else name


def _channels(owner: Owner) -> QuerySet[Channel]:
    return channels_seen_by(owner).select_related("account", "dm_agent")
