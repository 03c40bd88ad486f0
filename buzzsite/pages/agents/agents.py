"""An owner's agents: the list, and one agent's settings, core and retirement."""

from functools import partial
from typing import Any
from urllib.parse import urlencode
from uuid import UUID

from django import forms
from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render

from buzzsite.pages.documents import edit_document
from buzzsite.pages.forms import ConfirmForm, VersionedForm
from buzzsite.pages.page import ExactText, PageRequest, page, refusals_on
from memories.access import agents_of, find, memories_of, notebooks_of
from memories.actions.agents import configure_agent, create_agent, retire_agent
from memories.actions.core import write_core
from memories.errors import NotFound
from memories.models import Agent, Notebook, State
from sessions_app.llm.client import has_model
from sessions_app.models import WorkspaceFile

# Each group of settings, with the words that the page has for them.
GROUPS = {
    "Identity": {"name": "Name", "model": "Model", "instructions": "Instructions"},
    "Memory": {
        "enable_user_memories": "Use memory",
        "update_user_memories_after_run": "Learn as it goes",
        "enable_agentic_memory": "Let it edit its memory",
        "review_learned": "Review what it learns",
        "learn_scope": "Use what it learns in",
        "learning_instructions": "What to learn",
    },
    "Sessions": {
        "add_history_to_messages": "Replay recent runs",
        "create_session_summary": "Summarise",
        "read_chat_history": "Let it read back",
        "thread_scoped_sessions": "One session per thread",
        "num_history_runs": "Runs to replay",
        "recall_history": "Recall what was said in",
    },
    "Other people": {
        "share_only_marked": "Share only what is marked",
        "speak_freely": "Speak freely",
        "require_user_id": "Require an end user",
        "owner_speaker": "Your speaker id",
    },
}
LABELS = {name: label for group in GROUPS.values() for name, label in group.items()}


class NewAgentForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="In a channel, @name addresses it.")
    instructions = ExactText(required=False, help_text="Optional. The start of every prompt.")


class SettingsForm(VersionedForm):
    def __init__(self, data: QueryDict | None, *, agent: Agent) -> None:
        initial = {name: getattr(agent, name) for name in (*LABELS, "version")}
        super().__init__(data, initial=initial)
        self.fields |= forms.fields_for_model(Agent, LABELS, labels=LABELS)
        self.fields["instructions"] = ExactText(
            label="Instructions", rows=5, required=False, help_text="The start of every prompt."
        )
        self.fields["learning_instructions"] = ExactText(
            label=LABELS["learning_instructions"],
            rows=3,
            required=False,
            help_text="What to keep and what to leave, when a model does the learning.",
        )

    def groups(self) -> dict[str, list[forms.BoundField]]:
        return {title: [self[name] for name in names] for title, names in GROUPS.items()}

    def saved_otherwise(self) -> dict[str, Any]:
        return {LABELS[name]: self.initial[name] for name in self.changed_data if name in LABELS}


def own_agent(request: PageRequest, pk: UUID) -> Agent:
    return find(agents_of(request.owner), pk, what="agent")


def chosen_notebook(request: PageRequest, agent: Agent) -> Notebook:
    """The owner's own, or the one that ?user_id= names."""
    notebooks = notebooks_of(request.owner).filter(agent=agent)
    if notebook := notebooks.filter(account__user_id=request.GET.get("user_id", "")).first():
        return notebook
    raise NotFound("end user")


def about(notebook: Notebook) -> dict[str, Any]:
    """What a page on one notebook needs. `whose` keeps its links on that notebook."""
    whose = f"?{urlencode({'user_id': notebook.user_id})}" if notebook.user_id else ""
    return {"agent": notebook.agent, "end_user": notebook.user_id, "whose": whose}


@page
def agent_list(request: PageRequest) -> HttpResponse:
    agents = agents_of(request.owner).annotate(
        channel_count=Count("channels", filter=Q(channels__account__user_id=""))
    )
    active = memories_of(request.owner).filter(state=State.ACTIVE)
    memories = dict(active.values_list("notebook__agent").annotate(Count("pk")))
    served = notebooks_of(request.owner).exclude(account__user_id="")
    users = dict(served.values_list("agent").annotate(Count("pk")))
    rows = [(agent, memories.get(agent.pk, 0), users.get(agent.pk, 0)) for agent in agents]
    return render(request, "agents/list.html", {"rows": rows})


@page
def new_agent(request: PageRequest) -> HttpResponse:
    form = NewAgentForm(request.posted)
    if form.is_valid():
        with refusals_on(form):
            agent = create_agent(actor=request.actor, owner=request.owner, **form.cleaned_data)
            messages.success(request, "Created. Chat with it, or connect a client.")
            return redirect("agent-connect", agent.pk)
    return render(request, "agents/new.html", {"form": form})


@page
def agent_settings(request: PageRequest, pk: UUID) -> HttpResponse:
    agent = own_agent(request, pk)
    form = SettingsForm(request.posted, agent=agent)
    if form.is_valid():
        with refusals_on(form):
            configure_agent(actor=request.actor, agent=agent, **form.cleaned_data)
            messages.success(request, "Saved.")
            return redirect("agent", pk)
    form.catch_up(agent.version)
    context = {"agent": agent, "form": form, "has_model": has_model()}
    return render(request, "agents/settings.html", context)


@page
def core(request: PageRequest, pk: UUID) -> HttpResponse:
    notebook = chosen_notebook(request, own_agent(request, pk))
    return edit_document(
        request,
        "agents/core.html",
        about(notebook),
        versions=notebook.core_versions.all(),
        write=partial(write_core, actor=request.actor, notebook=notebook),
    )


@page
def retire(request: PageRequest, pk: UUID) -> HttpResponse:
    agent = own_agent(request, pk)
    form = ConfirmForm(request.posted, name=agent.name)
    if form.is_valid():
        retire_agent(actor=request.actor, agent=agent)
        messages.success(request, "Retired. Its memory and keys are destroyed.")
        return redirect("agents")
    counts = {
        "memories": memories_of(request.owner).filter(notebook__agent=agent).count(),
        "files": WorkspaceFile.objects.filter(notebook__agent=agent).count(),
        "users": agent.notebooks.exclude(account__user_id="").count(),
        "tokens": agent.tokens.filter(revoked_at=None).count(),
        "rooms": agent.channels.filter(dm_agent=None, account__user_id="").count(),
    }
    return render(request, "agents/retire.html", {"agent": agent, "form": form, **counts})
