"""Adds a memory or edits one: in place with htmx, and on a page of its own without."""

from typing import Any, cast
from uuid import UUID

from django import forms
from django.conf import settings
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone

from buzzsite.pages.knowledge.filters import Choices, Filters, agent_choices, channel_choices
from buzzsite.pages.knowledge.rows import find_memory
from buzzsite.pages.outcome import done
from buzzsite.pages.page import ExactText, PageRequest, page, refusals_on
from memories.access import channels_of, find_agent, find_channel
from memories.actions.add_by_hand import KeyInUse, add_by_hand, outcome_of, revise_by_hand
from memories.actions.attributes import Attributes
from memories.actions.notebooks import open_notebook
from memories.actions.remember import Saved
from memories.actions.writes.collisions import rerun_on_collision
from memories.errors import Invalid, NotFound
from memories.models import Channel, Kind, Memory, Notebook

NOT_THEIR_CHANNEL = "That channel is not one that this agent and this person share."


class MemoryForm(forms.Form):
    text = ExactText(label="Memory", widget=forms.Textarea({"rows": 3, "autofocus": True}))
    kind = forms.ChoiceField(choices=Kind.choices, initial=Kind.FACT)
    channel = forms.CharField(label="Scope", required=False, widget=forms.Select)
    app = forms.CharField(required=False, strip=False, help_text="Such as slack. Not encrypted.")
    key = forms.CharField(required=False, strip=False, help_text="Others link to it as [[key]].")
    topics = forms.CharField(required=False, strip=False, help_text="Separated by commas.")
    pinned = forms.BooleanField(required=False, help_text="Always given, and never evicted.")
    shareable = forms.BooleanField(required=False, help_text="Used on other people's turns too.")
    for_end_users = forms.BooleanField(required=False, help_text="All its end users recall it.")
    expires_at = forms.DateTimeField(
        label="Expires",
        required=False,
        widget=forms.DateTimeInput({"type": "datetime-local"}, format="%Y-%m-%dT%H:%M"),
        help_text=f"Optional. In {settings.TIME_ZONE}.",
    )

    def offer_channels(self, choices: Choices) -> None:
        only = [(pk, f"Only {label}") for pk, label in choices]
        cast(forms.Select, self.fields["channel"].widget).choices = [("", "Global"), *only]

    def changes(self, notebook: Notebook) -> Attributes:
        """Only what was touched, so that the rest stays exactly as it is."""
        names = set(self.changed_data) & Attributes.__optional_keys__
        changes = {name: self.cleaned_data[name] for name in names}
        if "topics" in changes:
            changes["topics"] = list(filter(None, map(str.strip, changes["topics"].split(","))))
        if "channel" in changes:
            changes["channel"] = _channel(notebook, changes["channel"])
        return cast(Attributes, changes)


class AddForm(MemoryForm):
    # Left unset, a new memory is a fact, and one that has this text already keeps its kind.
    kind = forms.ChoiceField(choices=[("", "Not set"), *Kind.choices], required=False)
    agent = forms.CharField(strip=False, widget=forms.Select)
    user_id = forms.CharField(
        label="End user", required=False, widget=forms.TextInput({"placeholder": "None: my own"})
    )


class EditForm(MemoryForm):
    version = forms.IntegerField(widget=forms.HiddenInput)

    def also_changing(self) -> list[str]:
        """Beside the text. A form left open would otherwise undo a narrower scope unnoticed."""
        names = [name for name in self.changed_data if name not in ("text", "version")]
        return [str(self[name].label) for name in names]


@page
def add(request: PageRequest) -> HttpResponse:
    owner, filters = request.owner, Filters(request.owner, request.GET)
    if request.method == "POST":
        form = AddForm(request.POST, auto_id="add-%s")
    else:
        form = AddForm(
            initial=filters.chosen | {"user_id": filters.user_id_or_blank}, auto_id="add-%s"
        )
    context = {"form": form, "heading": "Add a memory", "back": filters.url()}
    if form.is_valid():
        with refusals_on(form):
            began = timezone.now()
            try:
                saved = _save(request, form)
            except KeyInUse as refusal:
                context["clash"] = refusal
            else:
                said = outcome_of(saved, began=began)
                return done(request, said, evicted=len(saved.evicted), then=filters.url())
    cast(forms.Select, form.fields["agent"].widget).choices = agent_choices(owner)
    form.offer_channels(filters.channel_menu)
    return _show(request, context)


@page
def edit(request: PageRequest, pk: UUID) -> HttpResponse:
    memory = find_memory(request.owner, pk)
    typed = request.POST.copy() if request.method == "POST" else None
    form = EditForm(typed, initial=_initial(memory), auto_id=f"%s-{pk}")
    if memory.notebook.user_id:
        del form.fields["for_end_users"]
    form.offer_channels(channel_choices(channels_of(memory.notebook), memory.channel))
    context = {"form": form, "heading": "Edit memory", "back": reverse("memory", args=[pk])}
    if typed is not None and form.is_valid():
        if form.cleaned_data["version"] != memory.version:
            # They are now shown the current text, so saving again is their decision.
            typed["version"] = str(memory.version)
            return _show(request, context | {"newer": memory})
        with refusals_on(form):
            revise_by_hand(
                actor=request.actor,
                memory=memory,
                text=form.cleaned_data["text"] if "text" in form.changed_data else None,
                version=memory.version,
                **form.changes(memory.notebook),
            )
            return done(request, "Saved.", then=reverse("memory", args=[pk]))
    return _show(request, context)


@rerun_on_collision
@transaction.atomic
def _save(request: PageRequest, form: AddForm) -> Saved:
    """In one transaction, so that a refused memory leaves no new end user behind."""
    actor, asked = request.actor, form.cleaned_data
    agent = find_agent(request.owner, asked["agent"])
    notebook = open_notebook(actor=actor, agent=agent, user_id=asked["user_id"])
    changes = form.changes(notebook)
    return add_by_hand(
        actor=actor,
        notebook=notebook,
        text=asked["text"],
        consent=request.POST.get("consent", ""),
        **changes,
    )


def _initial(memory: Memory) -> dict[str, Any]:
    plain = ("kind", "app", "key", "pinned", "shareable", "for_end_users", "version")
    return {name: getattr(memory, name) for name in plain} | {
        # As a browser will send it back if nobody touches it.
        "text": memory.text.replace("\r\n", "\n").replace("\r", "\n"),
        "expires_at": memory.expires_at and memory.expires_at.replace(second=0, microsecond=0),
        "topics": ", ".join(memory.topics),
        "channel": str(memory.channel_id or ""),
    }


def _channel(notebook: Notebook, pk: str) -> Channel | None:
    try:
        return find_channel(notebook, pk) if pk else None
    except NotFound:
        raise Invalid(NOT_THEIR_CHANNEL, field="channel") from None


def _show(request: PageRequest, context: dict[str, Any]) -> HttpResponse:
    template = "knowledge/form.html" if request.htmx else "knowledge/form_page.html"
    return render(request, template, context)
