"""Why did it say that? A trace's three layers, for the owner of the notebook alone.

Other members of the channel can read the reply, but its trace holds private memories.
"""

from typing import Any
from uuid import UUID

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from buzzsite.pages.knowledge import rows
from buzzsite.pages.page import PageRequest, page
from buzzsite.pages.why.budget import spending
from memories.access import channels_seen_by, find
from memories.models import Memory, Owner, Revision
from sessions_app.access import traces_of
from sessions_app.chat.answer_again import answer_without, can_answer_again
from sessions_app.context.again import STANDING
from sessions_app.context.layers import Given, Layers, read_layers
from sessions_app.llm.client import has_model
from sessions_app.llm.failures import ModelFailure
from sessions_app.models import Message, Role, Trace

# Parts of a prompt whose text a trace does not keep.
SESSION_PARTS = {
    "instructions": "The agent's instructions",
    "summary": "Session summary",
    "task_note": "Task note",
    "thread_start": "The message that its thread hangs from",
    "outcome": "The outcome of a memory command",
    "other_sessions": "Names of its other sessions",
}
MOST_TOOL_MESSAGES = 40


@page
def why(request: PageRequest, pk: UUID) -> HttpResponse:
    replies = Message.objects.filter(role=Role.ASSISTANT, agent__owner=request.owner)
    reply = find(replies.select_related("channel", "agent"), pk, what="reply")
    if reply.trace_id:
        return _explain(request, _find_trace(request.owner, reply.trace_id), reply)
    find(channels_seen_by(request.owner), reply.channel_id, what="reply")
    context = {"reply": reply, "trace_days": settings.TRACE_DAYS}
    return render(request, "why/no_trace.html", context)


@page
def trace_page(request: PageRequest, pk: UUID) -> HttpResponse:
    trace = _find_trace(request.owner, pk)
    return _explain(request, trace, _reply_of(trace))


@page
@require_POST
def answer_again(request: PageRequest, pk: UUID, memory_pk: UUID) -> HttpResponse:
    trace, memory = _find_trace(request.owner, pk), rows.find_memory(request.owner, memory_pk)
    context: dict[str, Any] = {"trace": trace, "memory": memory, "reply": _reply_of(trace)}
    try:
        context["answer"] = answer_without(actor=request.actor, trace=trace, memory=memory)
    except ModelFailure as failure:
        context["failure"] = str(failure)
    return render(request, "why/again.html" if request.htmx else "why/again_page.html", context)


def _find_trace(owner: Owner, pk: UUID) -> Trace:
    owned = Trace.objects.filter(notebook__agent__owner=owner).select_related(
        "notebook__agent", "notebook__account", "session__channel__account", "turn__channel"
    )
    trace = find(owned, pk, what="reply")
    find(traces_of(trace.notebook), pk, what="reply")
    return trace


def _reply_of(trace: Trace) -> Message | None:
    replies = trace.replies.filter(in_history=True).select_related("channel")
    return replies.order_by("-position").first()


def _explain(request: PageRequest, trace: Trace, reply: Message | None) -> HttpResponse:
    layers, sections = read_layers(trace), trace.sections
    # Those chosen for this very turn are the likeliest answer to the question.
    given = sorted(layers.given, key=lambda given: given.entry.why in STANDING)
    context = {
        "trace": trace,
        "reply": reply,
        "layers": layers,
        "given": [(then, then.memory, _version_given(then)) for then in given],
        "earlier": [m for m in layers.messages if m.in_history and m != trace.turn],
        "lost_passages": len(sections.get("passages", {}).get("places", ())) - len(layers.passages),
        "tool_use": _tool_use(layers, reply),
        "parts": [
            (label, sections[name]) for name, label in SESSION_PARTS.items() if name in sections
        ],
        "spending": spending(sections, used=trace.used_tokens, budget=trace.budget_tokens),
        "has_model": has_model(),
        "can_answer_again": can_answer_again(trace),
    }
    return render(request, "why/page.html", context)


def _tool_use(layers: Layers, reply: Message | None) -> list[Message]:
    """The calls and results that were replayed, and then those made on the way to the reply."""
    found = [message for message in layers.messages if not message.in_history]
    if reply:
        run = reply.channel.messages.filter(
            notebook=layers.trace.notebook, run=reply.run, position__lt=reply.position
        )
        made = run.filter(in_history=False, withheld=False).exclude(role=Role.SYSTEM)
        found += made.order_by("position")[:MOST_TOOL_MESSAGES]
    return list(dict.fromkeys(found))


def _version_given(given: Given) -> Memory | Revision:
    revisions = given.memory.revisions.all()
    return next((row for row in revisions if row.version == given.entry.version), given.memory)
