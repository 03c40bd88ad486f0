"""A channel's conversation: reading it, speaking in it, and streaming an agent's answer."""

from typing import Any
from urllib.parse import urlencode
from uuid import UUID

from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse, HttpResponseBase, JsonResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from buzzsite.pages.chat import streaming
from buzzsite.pages.chat.channels import frame, seen_channel
from buzzsite.pages.chat.hangup import watch_for_hangup
from buzzsite.pages.page import ExactText, PageRequest, page, refusals_on
from memories.access import channels_seen_by, find, notebooks_of
from memories.errors import Conflict, Invalid
from memories.limits import THREAD_CHARS, check_name
from memories.models import Channel
from sessions_app.actions.sessions import reset_session
from sessions_app.chat.speaking import agents_in, is_aside, open_turn, say
from sessions_app.chat.timeline import PAGE, read_timeline, stamp_of
from sessions_app.llm.client import has_model
from sessions_app.models import Message, Session


class SayForm(forms.Form):
    text = ExactText(error_messages={"required": "Write a message first."})
    to = forms.UUIDField(required=False)


@page
def conversation(request: PageRequest, pk: UUID) -> HttpResponse:
    """The page's script posts as htmx does. Without it, the whole answer is waited for."""
    channel, thread = seen_channel(request, pk), _thread(request)
    form = SayForm(request.posted)
    if form.is_valid():
        with refusals_on(form):
            said = say(person=request.owner, channel=channel, thread=thread, **form.cleaned_data)
            to_answer = said.needs_answer and has_model()
            if request.htmx:
                address = reverse("answer", args=[said.message.pk]) if to_answer else None
                return JsonResponse({"answer": address, "agent": str(said.message.agent)})
            if to_answer:
                _answer_at_once(request, said.message)
            return redirect(_address(channel.pk, thread=thread))
    if request.htmx and form.errors:
        raise Invalid(str(next(iter(form.errors.values()))[0]))

    context = frame(request, channel) | _history(request, channel)
    context["form"] = form
    agents = {agent.pk: agent for agent in context["agents"]}
    # The composer stays with the agent that this person spoke to last, or whose thread it is.
    entries = context["timeline"].entries
    spoken = [entry for entry in reversed(entries) if entry.is_viewers] + entries[: bool(thread)]
    asked = [entry.message.agent_id for entry in spoken]
    context["to"] = next((agents[pk] for pk in [*asked, *agents] if pk in agents), None)
    context["may_reset"] = not context["end_user"] and _own_sessions(request, channel).exists()
    return render(request, "chat/conversation.html", context)


@page
def history(request: PageRequest, pk: UUID) -> HttpResponse:
    """A page of messages alone, or 204 if nothing has changed since the stamp in ?seen=."""
    channel = seen_channel(request, pk)
    if "seen" in request.GET and request.GET["seen"] == stamp_of(channel, request.owner):
        return HttpResponse(status=204)
    return render(request, "chat/history.html", _history(request, channel))


@page
def show_message(request: PageRequest, pk: UUID) -> HttpResponse:
    """Leads to the page of history that a message is on."""
    message = _seen_message(request, pk)
    thread = "" if message.channel.is_dm else message.thread
    # A few of the messages after it come along, as they hold its answer.
    before = message.position + PAGE // 2
    is_recent = not message.channel.messages.filter(position__gte=before).exists()
    address = _address(message.channel_id, thread=thread, before="" if is_recent else str(before))
    return redirect(f"{address}#m-{message.pk}")


@page
@require_POST
def answer_message(request: PageRequest, pk: UUID) -> HttpResponseBase:
    message = _seen_message(request, pk)
    if not request.htmx:
        _answer_at_once(request, message)
        return redirect("message", pk)
    events = _begin(request, message)
    return StreamingHttpResponse(
        streaming.lines(events, has_left=watch_for_hangup(request)),
        content_type="application/x-ndjson",
        headers={"X-Accel-Buffering": "no"},  # Or nginx holds the answer back until it is whole.
    )


@page
@require_POST
def new_chat(request: PageRequest, pk: UUID) -> HttpResponse:
    """Resets the sessions that the person's own agents have here."""
    channel = seen_channel(request, pk)
    if channel.account.user_id:
        raise Conflict("This is an end user's conversation. Reset it under its agent's Sessions.")
    own = {book.agent_id: book for book in notebooks_of(request.owner).filter(account__user_id="")}
    for session in _own_sessions(request, channel):
        reset_session(actor=request.actor, notebook=own[session.agent_id], session=session)
    return redirect(_address(pk, thread=_thread(request)))


def _own_sessions(request: PageRequest, channel: Channel) -> QuerySet[Session]:
    agents = channel.agents.filter(owner=request.owner)
    return channel.sessions.filter(agent__in=agents, thread__in=["", _thread(request)])


def _history(request: PageRequest, channel: Channel) -> dict[str, Any]:
    thread, before = _thread(request), request.GET.get("before", "")
    if before and not (before.isascii() and before.isdigit() and len(before) < 18):
        raise Invalid("A place in the history is a whole number.")
    stamp = stamp_of(channel, request.owner)  # First, so that no change falls between the two.
    timeline = read_timeline(
        channel, request.owner, thread=thread, before=int(before) if before else None
    )
    agents = agents_in(channel, request.owner)
    unanswered = None if before else timeline.unanswered
    return {
        "channel": channel,
        "agents": agents,
        "thread": thread,
        "before": before,
        "stamp": stamp,
        "timeline": timeline,
        "unanswered": unanswered,
        "aside": unanswered and is_aside(unanswered.content, channel, agents),
        "has_model": has_model(),
    }


def _thread(request: PageRequest) -> str:
    thread = request.GET.get("thread", "")
    check_name(thread, field="thread", limit=THREAD_CHARS, blank=True)
    return thread


def _address(channel_pk: UUID, **query: str) -> str:
    given = urlencode({name: value for name, value in query.items() if value})
    return f"{reverse('channel', args=[channel_pk])}?{given}".rstrip("?")


def _seen_message(request: PageRequest, pk: UUID) -> Message:
    seen = Message.objects.filter(channel__in=channels_seen_by(request.owner))
    related = seen.select_related("channel", "session", "notebook__account", "agent__owner")
    return find(related, pk, what="message")


def _begin(request: PageRequest, message: Message) -> streaming.Events:
    places = open_turn(request.owner, message)
    if not has_model():
        raise Conflict("An answer needs a model, and this server has none.")
    return streaming.answers(places, message)


def _answer_at_once(request: PageRequest, message: Message) -> None:
    for kind, text in _begin(request, message):
        if kind in ("failed", "note"):
            messages.error(request, text)
