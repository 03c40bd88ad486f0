"""Try a question: what an agent would be told on a turn that nobody has taken.

The question is posted, and the address that brings Back to it holds its words only sealed.
"""

import re
from typing import Any, cast
from urllib.parse import urlencode

from django import forms
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import render
from django_htmx.http import replace_url

from buzzsite.pages.knowledge import rows
from buzzsite.pages.knowledge.filters import agent_choices, channel_choices
from buzzsite.pages.page import ExactText, PageRequest, page, refusals_on
from buzzsite.pages.why.budget import spending
from buzzsite.pages.why.misses import near_misses
from memories.access import channels_of, find_agent
from memories.actions.notebooks import peek_notebook
from memories.models import Channel, Memory, Notebook
from memories.sealing.search_words import open_words, seal_words
from sessions_app.chat.try_question import Rehearsal, rehearse
from sessions_app.context.material import MemoryLine
from sessions_app.language.commands.parsing import parse_commands
from sessions_app.llm.tokens import DEFAULT_BUDGET
from sessions_app.models import Why

TEAMMATE = "teammate"
ASKERS = {"me": "Me", "teammate": "A teammate", "end_user": "An end user"}
MOST_LISTED = 20
# Stored text cannot hold these tags, so this reads each part exactly as it is given.
PART = re.compile(r"^<(\w+)>\n(.*?)\n</\1>$", re.DOTALL | re.MULTILINE)
SETTINGS = ("agent", "asker", "user_id", "channel", "budget_tokens")
# A longer question would make too long an address, and Back then comes without it.
MOST_IN_ADDRESS = 500


class QuestionForm(forms.Form):
    agent = forms.CharField(strip=False, widget=forms.Select)
    asker = forms.ChoiceField(label="Who asks", choices=ASKERS.items())
    user_id = forms.CharField(label="Their id", required=False, max_length=255)
    channel = forms.CharField(label="Where", required=False, widget=forms.Select)
    budget_tokens = forms.IntegerField(label="Budget, in tokens", min_value=1, max_value=10**6)
    text = ExactText(label="Question", rows=1, required=False)

    def clean_user_id(self) -> str:
        if self.cleaned_data.get("asker") != "end_user":
            return ""
        if not self.cleaned_data["user_id"] and self.data.get("text"):
            raise forms.ValidationError("Name one, known or new.")
        return self.cleaned_data["user_id"]

    def offer(self, name: str, choices: list[tuple[str, str]]) -> None:
        cast(forms.Select, self.fields[name].widget).choices = choices


@page
def try_a_question(request: PageRequest) -> HttpResponse:
    if not (agents := agent_choices(request.owner)):
        return render(request, "why/try/page.html")
    asked = {"agent": agents[0][0], "budget_tokens": DEFAULT_BUDGET, "asker": "me"}
    if request.method == "POST":
        asked |= request.POST.dict()
    else:
        asked |= {name: request.GET[name] for name in SETTINGS if request.GET.get(name)}
        asked["text"] = open_words(request, request.GET.get("q", ""))
    form = QuestionForm(asked)
    form.offer("agent", agents)
    form.offer("channel", [("", "A new chat")])
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        with refusals_on(form):
            context |= _try(request, form)
    response = render(request, "why/try/page.html", context)
    return response if form.errors else replace_url(response, _address(request, form.cleaned_data))


def _address(request: PageRequest, asked: dict[str, Any]) -> str:
    query = {name: asked[name] for name in SETTINGS if asked[name]}
    if 0 < len(asked["text"]) <= MOST_IN_ADDRESS:
        query["q"] = seal_words(request, asked["text"])
    return f"{request.path}?{urlencode(query)}"


def _try(request: PageRequest, form: QuestionForm) -> dict[str, Any]:
    asked = form.cleaned_data
    agent = find_agent(request.owner, asked["agent"])
    notebook = peek_notebook(actor=request.actor, agent=agent, user_id=asked["user_id"])
    channel = _channel(notebook, asked["channel"])
    form.offer("channel", [("", "A new chat"), *channel_choices(channels_of(notebook), channel)])
    if not asked["text"].strip():
        return {}
    rehearsal = rehearse(
        actor=request.actor,
        notebook=notebook,
        channel=channel,
        text=asked["text"],
        guest=TEAMMATE if asked["asker"] == "teammate" else "",
        budget_tokens=asked["budget_tokens"],
    )
    prompt = rehearsal.prompt
    return {
        "agent": agent,
        "channel": channel,
        "reach": rehearsal.reach,
        "sections": prompt.sections,
        "texts": dict(PART.findall(prompt.system)),
        "prompt": prompt,
        "is_command": bool(parse_commands(asked["text"])),
        "spending": spending(prompt.sections, used=prompt.tokens, budget=asked["budget_tokens"]),
        **_memories(request, rehearsal, asked["text"]),
    }


def _channel(notebook: Notebook, pk: str) -> Channel | None:
    """Choosing another agent or asker leaves the old channel in the form, and it is let go."""
    channels = channels_of(notebook).select_related("account", "dm_agent")
    try:
        return channels.filter(pk=pk).first() if pk else None
    except ValidationError:
        return None


def _memories(request: PageRequest, rehearsal: Rehearsal, question: str) -> dict[str, Any]:
    prompt = rehearsal.prompt
    shown = [line.id for line in (*prompt.memories, *prompt.left_out, *prompt.held_back)]
    left_out, held_back = prompt.left_out[:MOST_LISTED], prompt.held_back[:MOST_LISTED]
    listed = (line.id for line in (*prompt.memories, *left_out, *held_back))
    memories = {memory.pk: memory for memory in rows.load(request.owner, listed)}

    def explained(lines: list[MemoryLine], why: str = "") -> list[tuple[Memory, str]]:
        return [(memories[m.id], why or Why(m.why).label) for m in lines if m.id in memories]

    # Those chosen for this very question are the likeliest answer to it.
    chosen = sorted(prompt.memories, key=lambda line: line.score is None)
    return {
        "chosen": explained(chosen),
        "held_back": explained(held_back, "Private"),
        "missed": explained(left_out, "Did not fit the budget")
        + near_misses(rehearsal.reach, question, shown=set(shown)),
    }
