from collections.abc import Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Q
from rest_framework.request import Request
from rest_framework.response import Response
from typing_extensions import TypedDict

from buzzsite.api.protocol.fields import Body, Text, optional
from buzzsite.api.protocol.paging import PageQuery, page
from buzzsite.api.protocol.resource import AgentResource, idempotent
from buzzsite.api.protocol.schema import operation, page_of
from memories.access import find_channel
from memories.actions.writes.queueing import queue_on_commit
from sessions_app.access import find_session, reach_without_turn, sessions_of, siblings_of
from sessions_app.actions.forgetting.sweeping import settle
from sessions_app.actions.sessions import open_session, reset_session
from sessions_app.actions.summaries import current_summary
from sessions_app.actions.task_notes import take_over, write_task
from sessions_app.context.task_note import task_of
from sessions_app.learning.learn import request_learning
from sessions_app.learning.queue import UNLEARNED
from sessions_app.models import Session

MOST_LISTED = 50


class SessionBody(Body):
    channel = Text(help_text="The channel's id.")
    thread = optional(Text, "Any name of yours for the thread.", allow_null=True)


class SessionFilter(PageQuery):
    channel = optional(Text, "A channel's id.")


class TaskBody(Body):
    text = Text(allow_blank=True, help_text="Empty when the task is done.")


class TakeoverBody(Body):
    session = Text(help_text="The id of the sibling whose task note to take.")


class SessionJSON(TypedDict):
    id: UUID
    channel: UUID
    channel_name: str
    thread: str | None
    created_at: datetime
    updated_at: datetime


class HandoverJSON(TypedDict):
    giver: UUID
    taker: UUID
    created_at: datetime


class SessionStateJSON(SessionJSON):
    pending: int
    failure: str | None
    summary: str
    task: str
    siblings: list[SessionJSON]
    handovers: list[HandoverJSON]


def session_json(session: Session) -> SessionJSON:
    return {
        "id": session.pk,
        "channel": session.channel_id,
        "channel_name": session.channel.name,
        "thread": session.thread or None,
        "created_at": session.created_at,
        "updated_at": session.updated_at,
    }


def _render(sessions: Sequence[Session]) -> list[SessionJSON]:
    return [session_json(session) for session in sessions]


class Sessions(AgentResource):
    @operation(
        "open_session",
        body=SessionBody,
        reply=SessionJSON,
        creates=True,
        example={"channel": "7f0c6a52-3f0e-4c1b-9a53-0d5f4f6b8e21"},
    )
    @idempotent
    def create(self, request: Request) -> Response:
        """The channel's one session or, with `thread_scoped_sessions`, the thread's."""
        fields = self.body(SessionBody)
        channel = find_channel(self.notebook, fields["channel"])
        session, new = open_session(
            actor=self.actor,
            notebook=self.own_notebook,
            channel=channel,
            thread=fields.get("thread") or "",
        )
        return Response(session_json(session), status=201 if new else 200)

    @operation("list_sessions", query=SessionFilter, reply=page_of(SessionJSON))
    def list(self, request: Request) -> Response:
        sessions = sessions_of(self.notebook)
        if channel := self.query(SessionFilter).get("channel"):
            sessions = sessions.filter(channel=find_channel(self.notebook, channel))
        return page(request, sessions, _render)

    @operation("get_session", reply=SessionStateJSON)
    def retrieve(self, request: Request, id: UUID) -> Response:
        """`pending` counts messages not yet learned from, and `failure` says what holds them up."""
        return self._state(id)

    @operation("reset_session", reply=SessionStateJSON)
    @idempotent
    def reset(self, request: Request, id: UUID) -> Response:
        """Starts a new chat: runs, summary and task note leave the context, and memory stays."""
        session = find_session(self.notebook, id)
        reset_session(actor=self.actor, notebook=self.notebook, session=session)
        return self._state(id)

    @operation("learn_from_session", reply=SessionStateJSON)
    def learn(self, request: Request, id: UUID) -> Response:
        """For an agent that learns only on request. It also retries failures at once."""
        session = find_session(self.notebook, id)
        request_learning(actor=self.actor, notebook=self.notebook, session=session)
        queue_on_commit("sessions_app.tasks.learn", self.notebook.pk)
        return self._state(id)

    @operation(
        "write_task",
        body=TaskBody,
        reply=SessionStateJSON,
        example={"text": "Drafting the release notes; the API section is left."},
    )
    def task(self, request: Request, id: UUID) -> Response:
        session, text = find_session(self.notebook, id), self.body(TaskBody)["text"]
        write_task(actor=self.actor, notebook=self.own_notebook, session=session, text=text)
        return self._state(id)

    @operation(
        "take_over_task",
        body=TakeoverBody,
        reply=SessionStateJSON,
        example={"session": "c1f7b1de-52a4-4a3e-8d0c-6e2f9b7a4c10"},
    )
    @idempotent
    def takeover(self, request: Request, id: UUID) -> Response:
        """Moves a sibling's task note here. Call it only when a person asks."""
        session = find_session(self.notebook, id)
        sibling = find_session(self.notebook, self.body(TakeoverBody)["session"], field="session")
        take_over(actor=self.actor, notebook=self.own_notebook, session=session, sibling=sibling)
        return self._state(id)

    def _state(self, pk: UUID) -> Response:
        notebook = self.notebook
        settle(notebook)
        session = find_session(notebook, pk)
        unlearned = notebook.messages.filter(session=session, learning__in=UNLEARNED)
        handovers = notebook.handovers.filter(Q(giver=session) | Q(taker=session))
        siblings = siblings_of(session, reach_without_turn(notebook, None))
        state: dict[str, Any] = {
            "pending": unlearned.count(),
            "failure": unlearned.exclude(failure="").values_list("failure", flat=True).first(),
            "summary": current_summary(session),
            "task": task_of(session, notebook),
            "siblings": _render(siblings),
            "handovers": list(handovers.values("giver", "taker", "created_at")[:MOST_LISTED]),
        }
        return Response({**session_json(session), **state})
