"""Appends messages to a session, and carries out the commands among them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from memories.access import Actor
from memories.actions.writes.collisions import rerun_on_collision
from memories.actions.writes.locking import writing
from memories.actions.writes.queueing import queue_on_commit
from memories.errors import NotFound
from memories.models import Notebook
from memories.prepared import prepared_update
from sessions_app.access import check_agents_session
from sessions_app.actions.commands import Outcome
from sessions_app.actions.drafts import Draft, check_count, check_draft
from sessions_app.actions.forgetting.replays import Replays
from sessions_app.actions.names import tell_apart
from sessions_app.actions.obeying import obey, postponed
from sessions_app.actions.writer import Writer
from sessions_app.language.commands.command import Command
from sessions_app.language.commands.parsing import parse_commands
from sessions_app.models import Message, Role, Session


@dataclass(frozen=True)
class Posted:
    messages: list[Message]
    commands: list[Outcome]


@dataclass(frozen=True)
class Stored:
    """Messages that are safe in the database, and whose commands have yet to be carried out."""

    actor: Actor
    notebook: Notebook
    session: Session
    messages: list[Message]
    commands: list[tuple[Message, list[Command]]]
    follow_up: bool

    def so_far(self) -> Posted:
        """What is true if this process dies now: the worker carries out the commands."""
        return Posted(self.messages, postponed(self.commands))

    def finish(self) -> Posted:
        """Call it with no lock held. Each command is a short write of its own."""
        outcomes = obey(self.actor, self.notebook, self.session, self.commands)
        if self.follow_up:
            queue_on_commit("sessions_app.tasks.follow_up", self.session.pk, self.notebook.pk)
        return Posted(self.messages, outcomes)


def post_messages(
    *,
    actor: Actor,
    notebook: Notebook,
    session: Session,
    drafts: Sequence[Draft],
    history: bool = False,
    reply_to: Message | None = None,
    follow_up: bool = True,
) -> Posted:
    """Store all of them or none, and then carry out their commands."""
    return store_messages(
        actor=actor,
        notebook=notebook,
        session=session,
        drafts=drafts,
        history=history,
        reply_to=reply_to,
        follow_up=follow_up,
    ).finish()


@rerun_on_collision
def store_messages(
    *,
    actor: Actor,
    notebook: Notebook,
    session: Session,
    drafts: Sequence[Draft],
    history: bool = False,
    reply_to: Message | None = None,
    follow_up: bool = True,
) -> Stored:
    """With `history`, they run no commands and teach nothing.

    `reply_to` is the turn that they answer, which is otherwise taken to be the latest. Without
    `follow_up`, the worker waits for the reply or the next sweep, and leaves the model free.
    """
    batch = Batch(actor, notebook, session, drafts, history=history)
    with writing(actor, notebook):
        stored = batch.write(reply_to=reply_to, follow_up=follow_up)
        touch(notebook, session)
    return stored


class Batch:
    """Drafts that have been checked and read, which needs no lock."""

    def __init__(
        self,
        actor: Actor,
        notebook: Notebook,
        session: Session,
        drafts: Sequence[Draft],
        *,
        history: bool,
    ) -> None:
        check_count(len(drafts))
        for index, draft in enumerate(drafts):
            check_draft(draft, session, at=f"messages[{index}]")
        check_agents_session(actor, notebook, session)  # The writer checks the rest.
        self.actor, self.notebook, self.session = actor, notebook, session
        self.drafts, self.history = drafts, history
        self.commands = [parse_commands(d.content) if d.role == Role.USER else [] for d in drafts]
        self.replays = Replays(notebook, session.channel, drafts, history=history)

    def write(self, *, reply_to: Message | None, follow_up: bool) -> Stored:
        """Call it while `writing`."""
        notebook, session = self.notebook, self.session
        if not session.channel.advance():
            raise NotFound("channel", field="channel")
        drafts = tell_apart(notebook, session, self.drafts)
        writer = Writer(
            notebook, session, drafts, self.replays, history=self.history, reply_to=reply_to
        )
        for index, (draft, said) in enumerate(zip(drafts, self.commands, strict=True)):
            writer.add(draft, at=f"messages[{index}]", commands=said)
        writer.flush()
        each = zip(writer.messages, self.commands, strict=True)
        asked = [(message, said) for message, said in each if message.command_due_at]
        return Stored(self.actor, notebook, session, writer.messages, asked, follow_up)


def touch(notebook: Notebook, session: Session) -> None:
    """Note that it has new messages, which its summary should take in."""
    _touch(session.pk, timezone.now(), notebook.agent.create_session_summary)


@prepared_update
def _touch(pk: UUID, now: datetime, summarised: bool) -> tuple[QuerySet[Session], dict[str, Any]]:
    due = now if summarised else None
    return Session.objects.filter(pk=pk), {"updated_at": now, "summary_due_at": due}
