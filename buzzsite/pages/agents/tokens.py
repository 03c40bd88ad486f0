"""Issues and revokes tokens, and shows how to connect with one.

A secret appears only in the answer to the request that made it. A redirect would have to carry it
in a cookie or a session.
"""

from typing import Any
from uuid import UUID, uuid4

from django import forms
from django.contrib import messages
from django.db.models import F
from django.http import HttpResponse
from django.shortcuts import redirect, render

from buzzsite.pages.agents.agents import own_agent
from buzzsite.pages.agents.snippets import snippets
from buzzsite.pages.forms import ConfirmForm
from buzzsite.pages.page import PageRequest, page, paged, refusals_on
from memories.access import find
from memories.actions.tokens import issue_token, revoke_token
from memories.models import Agent
from sessions_app.llm.client import has_model, model_name

PER_PAGE = 20


class OwnerTokenForm(forms.Form):
    label = forms.CharField(max_length=255, required=False, help_text="Optional. What will use it.")
    once = forms.UUIDField(required=False, initial=uuid4, widget=forms.HiddenInput)


class AgentTokenForm(OwnerTokenForm):
    user_id = forms.CharField(
        label="Only for the end user",
        max_length=255,
        required=False,
        help_text="Optional. It then reaches nobody else's notebook.",
    )


@page
def connect(request: PageRequest, pk: UUID) -> HttpResponse:
    agent = own_agent(request, pk)
    context = _tokens(request, AgentTokenForm, agent)
    url = request.build_absolute_uri("/").rstrip("/")
    examples = snippets(url, model_name(agent), context["secret"])
    context |= {"snippets": examples, "has_model": has_model()}
    return render(request, "agents/connect.html", context)


@page
def owner_tokens(request: PageRequest) -> HttpResponse:
    return render(request, "agents/owner_tokens.html", _tokens(request, OwnerTokenForm, None))


@page
def revoke(request: PageRequest, pk: UUID) -> HttpResponse:
    token = find(request.owner.tokens.filter(revoked_at=None), pk, what="token")
    if request.method != "POST":
        return render(request, "agents/revoke.html", {"token": token, "form": ConfirmForm()})
    revoke_token(actor=request.actor, token=token)
    messages.success(request, "Revoked.")
    return redirect("agent-connect", token.agent_id) if token.agent else redirect("owner-tokens")


def _tokens(request: PageRequest, kind: type[forms.Form], agent: Agent | None) -> dict[str, Any]:
    form, secret = kind(request.posted), ""
    if form.is_valid():
        with refusals_on(form):
            _, secret = issue_token(
                actor=request.actor, owner=request.owner, agent=agent, **form.cleaned_data
            )
            form = kind()
        if form.is_bound:  # It was refused. Sending it again is then no reload, but meant.
            form.data = {**request.POST.dict(), "once": uuid4()}
    tokens = request.owner.tokens.filter(agent=agent)
    listed = tokens.order_by(F("revoked_at").desc(nulls_first=True), "-created_at")
    shown = paged(request, listed, PER_PAGE)
    return {"agent": agent, "form": form, "secret": secret, "page": shown}
