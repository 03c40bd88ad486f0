"""An agent's sessions: what each is working on, and what it has yet to learn from."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from buzzsite.pages.agents.agents import own_agent
from buzzsite.pages.page import ExactText, PageRequest, page, paged, refusals_on
from memories.access import find
from memories.actions.notebooks import open_notebook, peek_notebook
from memories.actions.writes.queueing import queue_on_commit
from memories.models import Agent, Notebook
from sessions_app.access import find_session, sessions_of
from sessions_app.actions.sessions import reset_session
from sessions_app.actions.summaries import current_summary
from sessions_app.actions.task_notes import take_over, write_task
from sessions_app.chat.timeline import explain
from sessions_app.context.task_note import task_of
from sessions_app.learning.learn import request_learning
from sessions_app.learning.queue import UNLEARNED
from sessions_app.models import Message, Session, TaskNote

PER_PAGE = 50
MOST_LISTED = 20


class TaskForm(forms.Form):
    text = ExactText(
        label="Task note",
        rows=4,
        required=False,
        help_text="It stays in this session's context after older messages have left it.",
    )


@page
def session_list(request: PageRequest, pk: UUID) -> HttpResponse:
    agent = own_agent(request, pk)
    listed = _sessions(agent).order_by("-updated_at", "pk")
    sessions = paged(request, listed, PER_PAGE)
    ids = [session.pk for session in sessions]
    unlearned = Message.objects.filter(session__in=ids, learning__in=UNLEARNED)
    waiting = dict(unlearned.values_list("session").annotate(Count("pk")))
    failing = set(unlearned.exclude(failure="").values_list("session", flat=True))
    busy = set(TaskNote.objects.filter(session__in=ids).values_list("session", flat=True))
    _add_openings(list(sessions))
    rows = [(s, waiting.get(s.pk), s.pk in failing, s.pk in busy) for s in sessions]
    return render(request, "agents/sessions.html", {"agent": agent, "page": sessions, "rows": rows})


@page
def session_detail(request: PageRequest, pk: UUID, session_pk: UUID) -> HttpResponse:
    notebook, session = _find(request, pk, session_pk)
    initial = {"text": task_of(session, notebook)}
    form = TaskForm(request.posted, initial=initial)
    if form.is_valid():
        with refusals_on(form):
            write_task(actor=request.actor, notebook=notebook, session=session, **form.cleaned_data)
            return _done(request, session, "Saved.")
    unlearned = session.messages.filter(learning__in=UNLEARNED)
    failures = unlearned.exclude(failure="").values_list("failure").annotate(Count("pk"))
    notes = notebook.task_notes.filter(session__in=sessions_of(notebook)).exclude(session=session)
    handovers = notebook.handovers.filter(Q(giver=session) | Q(taker=session))
    listed = list(notes.select_related("session__channel").order_by("-created_at")[:MOST_LISTED])
    moves = list(handovers.select_related("giver__channel", "taker__channel")[:MOST_LISTED])
    ends = [end for move in moves for end in (move.giver, move.taker)]
    _add_openings([session, *(note.session for note in listed), *ends])
    context = {
        "agent": notebook.agent,
        "session": session,
        "form": form,
        "summary": current_summary(session),
        "waiting": unlearned.count(),
        "failures": [(explain(code), count) for code, count in failures],
        "notes": listed,
        "handovers": moves,
    }
    return render(request, "agents/session.html", context)


@page
@require_POST
def reset(request: PageRequest, pk: UUID, session_pk: UUID) -> HttpResponse:
    notebook, session = _find(request, pk, session_pk)
    reset_session(actor=request.actor, notebook=notebook, session=session)
    return _done(request, session, "The session starts afresh. Its memory is kept.")


@page
@require_POST
def learn_now(request: PageRequest, pk: UUID, session_pk: UUID) -> HttpResponse:
    _, session = _find(request, pk, session_pk)
    # In a shared room, each end user's messages wait for that user's notebook.
    waiting = session.messages.filter(learning__in=UNLEARNED).values("notebook")
    for notebook in session.agent.notebooks.filter(pk__in=waiting).select_related("account"):
        request_learning(actor=request.actor, notebook=notebook, session=session)
        queue_on_commit("sessions_app.tasks.learn", notebook.pk)
    return _done(request, session, "The worker is reading them now.")


@page
@require_POST
def takeover(request: PageRequest, pk: UUID, session_pk: UUID, sibling_pk: UUID) -> HttpResponse:
    notebook, session = _find(request, pk, session_pk)
    sibling = find_session(notebook, sibling_pk)
    take_over(actor=request.actor, notebook=notebook, session=session, sibling=sibling)
    return _done(request, session, "This session has the task now.")


def _sessions(agent: Agent) -> QuerySet[Session]:
    return agent.sessions.filter(channel__agents=agent).select_related("channel__account")


def _add_openings(sessions: list[Session]) -> None:
    """Give each thread's session its first message as `opening`, since its name is only an id."""
    spoken = Message.objects.filter(session=OuterRef("pk"), in_history=True, withheld=False)
    threads = Session.objects.filter(pk__in=[s.pk for s in sessions if s.thread])
    firsts = threads.values(first=Subquery(spoken.order_by("position").values("pk")[:1]))
    messages = Message.objects.filter(pk__in=firsts).select_related("channel")
    openings = {message.session_id: message for message in messages.defer("sealed_vector")}
    for session in sessions:
        session.opening = openings.get(session.pk)  # type: ignore[attr-defined]


def _find(request: PageRequest, pk: UUID, session_pk: UUID) -> tuple[Notebook, Session]:
    """The session, with the notebook of the person whose channel it is in."""
    agent = own_agent(request, pk)
    session = find(_sessions(agent), session_pk, what="session")
    reach = open_notebook if request.method == "POST" else peek_notebook
    return reach(actor=request.actor, agent=agent, user_id=session.channel.account.user_id), session


def _done(request: PageRequest, session: Session, note: str) -> HttpResponse:
    messages.success(request, note)
    return redirect("agent-session", session.agent_id, session.pk)
