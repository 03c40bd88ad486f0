"""Gathers the conversations of an export.

The risk is text that leaves when it should not. A message that is withheld, as forgotten or off
the record, leaves only its place. Of a shared room, an export of one notebook takes only that
person's own turns. Tool calls go only with the notebook that made them.
"""

from collections.abc import Iterator, Sequence
from uuid import UUID

from django.db.models import Q

from memories.access import channels_of
from memories.actions.exporting import room_of
from memories.exchange.records import Conversation, Thread, Version
from memories.exchange.turns import Turn, Turns
from memories.models import Channel, Notebook
from sessions_app.actions.forgetting.retold import PAGE
from sessions_app.models import Message, Session
from sessions_app.models.said import is_being_erased


class Conversations:
    """Those of some of an agent's notebooks, or with `everyone`, of all."""

    def __init__(self, notebooks: Sequence[Notebook], cited: set[str], *, everyone: bool) -> None:
        self._notebooks = {notebook.pk: notebook for notebook in notebooks}
        self._everyone, self._cited = everyone, cited
        self.quotable: set[str] = set()  # The cited messages whose text is in the export.

    def __iter__(self) -> Iterator[Conversation]:
        seen: set[UUID] = set()
        for notebook in self._notebooks.values():
            channels = channels_of(notebook).select_related("account__owner")
            for channel in channels.order_by("created_at", "pk"):
                if channel.pk not in seen:
                    seen.add(channel.pk)
                    yield from self._conversation(notebook, channel)

    def _conversation(self, notebook: Notebook, channel: Channel) -> Iterator[Conversation]:
        is_whole = self._everyone or not channel.shared
        threads = {s.pk: s for s in channel.sessions.filter(agent=notebook.agent)}
        spoken_in: set[UUID | None] = set()

        def turns() -> Iterator[Turn]:
            for message in self._messages(notebook, channel):
                spoken_in.add(message.session_id)
                yield self._turn(message, notebook, threads)

        said = Turns(turns())
        if not (is_whole or said):
            return
        canvas = channel.canvas_versions.order_by("version") if is_whole else ()
        tasks = notebook.task_notes.filter(session__channel=channel)
        task_of = {note.session_id: note.text for note in tasks}
        yield Conversation(
            room=room_of(channel, notebook),
            turns=said,
            user_id=notebook.user_id,
            title=channel.title if channel.sealed_title else "",
            created_at=channel.created_at,
            threads=tuple(
                _thread(session, task_of.get(session.pk, ""), is_whole=is_whole)
                for session in sorted(threads.values(), key=lambda session: session.thread)
                if is_whole or session.pk in spoken_in
            ),
            canvas=tuple(Version(row.version, row.text, row.created_at) for row in canvas),
        )

    def _messages(self, notebook: Notebook, channel: Channel) -> Iterator[Message]:
        if not channel.shared:
            wanted = Q(in_history=True) | Q(notebook=notebook)
        elif self._everyone:
            wanted = Q(notebook__agent=notebook.agent)
        else:
            wanted = Q(notebook=notebook, by_person=True)
        rows = channel.messages.filter(wanted).defer("sealed_vector").order_by("position")
        after = 0
        while page := list(rows.filter(position__gt=after)[:PAGE]):
            yield from (m for m in page if not channel.shared or m.notebook_id in self._notebooks)
            after = page[-1].position

    def _turn(self, message: Message, notebook: Notebook, threads: dict[UUID, Session]) -> Turn:
        through = self._notebooks.get(message.notebook_id) if message.notebook_id else None
        session = threads.get(message.session_id) if through and message.session_id else None
        by_person = message.by_person and (bool(through) or message.turn_of == notebook.person)
        is_gone = message.withheld or is_being_erased(message)
        if not is_gone and str(message.pk) in self._cited:
            self.quotable.add(str(message.pk))
        return Turn(
            id=str(message.pk),
            position=message.position,
            run=message.run,
            role=message.role,
            content="" if is_gone else message.content,
            details=(message.details or None) if through and not is_gone else None,
            created_at=message.created_at,
            utc_offset=message.utc_offset,
            by_person=by_person,
            speaker="" if by_person and message.role == "user" else message.speaker,
            turn_of="" if by_person else message.turn_of,
            thread=message.thread,
            session=session.thread if session else None,
            user_id=through.user_id if through and through != notebook else None,
            overheard=message.overheard,
            off_record=message.off_record,
            hushes=message.hushes,
            redacted=is_gone,
        )


def _thread(session: Session, task: str, *, is_whole: bool) -> Thread:
    """A summary tells of everybody's turns."""
    return Thread(
        thread=session.thread,
        summary=session.summary if is_whole else "",
        summary_through=session.summary_through if is_whole else 0,
        starts_after=session.starts_after,
        task=task,
        created_at=session.created_at,
        updated_at=session.updated_at,
    )
