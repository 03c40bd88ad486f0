"""The people whom an application serves through an agent, each with a notebook of their own."""

from uuid import UUID

from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import redirect, render

from buzzsite.pages.agents.agents import about, own_agent
from buzzsite.pages.forms import ConfirmForm
from buzzsite.pages.page import PageRequest, page, paged
from memories.access import find, memories_of
from memories.actions.notebooks import erase_user
from memories.models import State

PER_PAGE = 50


@page
def end_users(request: PageRequest, pk: UUID) -> HttpResponse:
    agent, query = own_agent(request, pk), request.GET.get("q", "").strip()[:255]
    found = agent.notebooks.exclude(account__user_id="").filter(account__user_id__icontains=query)
    listed = found.select_related("account").order_by("account__user_id")
    notebooks = paged(request, listed, PER_PAGE)
    active = memories_of(request.owner).filter(notebook__in=list(notebooks), state=State.ACTIVE)
    counts = dict(active.values_list("notebook").annotate(Count("pk")))
    rows = [(notebook, counts.get(notebook.pk, 0)) for notebook in notebooks]
    context = {"agent": agent, "page": notebooks, "rows": rows, "query": query}
    return render(request, "agents/end_users.html", context)


@page
def erase_end_user(request: PageRequest, pk: UUID, notebook_pk: UUID) -> HttpResponse:
    notebooks = own_agent(request, pk).notebooks.exclude(account__user_id="")
    notebook = find(notebooks, notebook_pk, what="end user")
    form = ConfirmForm(request.posted, name=notebook.user_id)
    if form.is_valid():
        erase_user(actor=request.actor, notebook=notebook)
        messages.success(request, "Erased.")
        return redirect("agent-users", pk)
    context = about(notebook) | {"form": form, "memories": notebook.memories.count()}
    return render(request, "agents/erase_user.html", context)
