"""Turns an imported conversation into rows. It only reads, and holds no lock."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from uuid import UUID

from django.db.models import Model
from django.utils import timezone

from memories.actions.documents import KEPT_VERSIONS
from memories.exchange.records import Thread
from memories.exchange.turns import Turn
from memories.models import Channel, Notebook
from sessions_app.actions.drafts import Draft
from sessions_app.actions.forgetting.replays import Replays
from sessions_app.actions.importing.places import Arrival
from sessions_app.actions.importing.privacy import off_the_record
from sessions_app.actions.names import SOMEBODY
from sessions_app.models import CanvasVersion, Learning, Message, Role, Session, TaskNote

TICK = timedelta(microseconds=1)


@dataclass
class Terms:
    """What holds for all the conversations of one import."""

    notebooks: Mapping[str, Notebook]
    own_account_id: UUID  # The owner's, which holds shared rooms.
    # The people who have had something forgotten.
    forgetful: set[str]
    is_ours: bool
    learn: bool
    # By their ids in the export, the messages that memories cite. Each gets its id here.
    cited: dict[str, UUID | None]
    clock: datetime


class Rows:
    """Those that one conversation adds. Each comes after the rows that it refers to."""

    def __init__(self, arrival: Arrival, terms: Terms) -> None:
        self.arrival, self.terms = arrival, terms
        self.conversation, self.notebook = arrival.conversation, arrival.notebook
        self.channel = arrival.channel or self._channel()
        # Who has spoken, with the notebook whose person they are.
        self.speakers: dict[str, Notebook | None] = {}
        self._turns = list(self.conversation.turns)
        stored = self.channel.sessions.filter(agent=self.notebook.agent) if arrival.channel else ()
        self._sessions = {session.thread: session for session in stored}
        self._new_sessions: list[Session] = []
        self._positions: dict[int, int] = {}  # From the source's to the channel's.
        self._has_withheld = False

    def __iter__(self) -> Iterator[Model]:
        messages = list(self._messages())
        if not self.arrival.channel:
            # A title is made from the first exchange.
            told = any(m.withheld for m in messages if m.run == messages[0].run)
            if self.conversation.title and not told:
                self.channel.title = self.conversation.title
            yield self.channel
            yield from self.canvases()
        notes = [note for thread in self.conversation.threads if (note := self._resume(thread))]
        yield from (*self._new_sessions, *notes, *messages)

    def canvases(self) -> Iterator[CanvasVersion]:
        for version in self.conversation.canvas[-KEPT_VERSIONS:]:
            canvas = CanvasVersion(channel=self.channel, version=version.version)
            canvas.text, canvas.created_at = version.text, version.created_at or timezone.now()
            yield canvas

    def _channel(self) -> Channel:
        room, notebook = self.arrival.room, self.notebook
        channel = Channel(
            account_id=self.terms.own_account_id if room.shared else notebook.account_id,
            name=room.name,
            shared=room.shared,
            dm_agent=notebook.agent if room.kind == "dm" else None,
            revision=1,
            created_at=self.conversation.created_at or timezone.now(),
        )
        channel.make_key()
        return channel

    def _messages(self) -> Iterator[Message]:
        terms, position = self.terms, self.arrival.last_position
        hushed = () if terms.is_ours else off_the_record(self._turns)
        crowded = not terms.is_ours and not all(turn.by_person for turn in self._turns)
        replays = self._replays()
        runs: dict[int, int] = {}
        asked, asker = 0, ""
        for index, turn in enumerate(self._turns):
            if turn.role == Role.USER:
                asked, asker = index, turn.speaker
            if (known := self.arrival.known.get(index)) is None:
                self._positions[turn.position or index + 1] = position = position + 1
                message = self._message(turn, position, asker)
                message.run = runs.setdefault(turn.run or -asked, position)
                message.overheard |= crowded
                self._withhold(message, turn, replays, is_hushed=index in hushed)
                if terms.learn and _may_teach(message):
                    message.learning = Learning.LATER
                known = None if message.withheld else message.pk
                yield message
            if turn.id in terms.cited:
                terms.cited[turn.id] = known

    def _message(self, turn: Turn, position: int, asker: str) -> Message:
        notebook = self._notebook_of(turn)
        session = None if turn.session is None else self._session(turn.session)
        # No two share a time, so the order of learning is certain.
        now = self.terms.clock = max(timezone.now(), self.terms.clock + TICK)
        speaker, turn_of = turn.speaker, turn.turn_of if self.terms.is_ours else asker
        if turn.by_person:
            turn_of = notebook.person
        if turn.role == Role.USER and (turn.by_person or speaker or not turn.redacted):
            speaker = turn_of = notebook.person if turn.by_person else speaker or SOMEBODY
            self.speakers[speaker] = notebook if turn.by_person else self.speakers.get(speaker)
        is_spoken = turn.role in (Role.USER, Role.ASSISTANT)
        message = Message(
            channel=self.channel,
            position=position,
            session_id=session.pk if session else None,
            notebook_id=notebook.pk if session else None,
            agent_id=notebook.agent_id if session else None,
            role=turn.role,
            speaker=speaker,
            turn_of=turn_of,
            by_person=turn.by_person,
            thread=turn.thread,
            in_history=is_spoken and (turn.redacted or bool(turn.content.strip())),
            overheard=turn.overheard,
            created_at=turn.created_at or now,
            utc_offset=turn.utc_offset,
            received_at=now,
            changed=1,
            hushes=turn.hushes,
            imported=True,
        )
        message.content, message.details = turn.content, turn.details or {}
        if session in self._new_sessions[-1:]:
            session.updated_at = min(message.created_at, now)
        return message

    def _withhold(
        self, message: Message, turn: Turn, replays: dict[str, Replays], *, is_hushed: bool
    ) -> None:
        message.withheld = turn.off_record or is_hushed
        message.off_record = message.withheld and turn.role == Role.USER
        if turn.redacted:
            message.redact()
            return
        if replay := replays.get(self._notebook_of(turn).user_id):
            replay.date(message)
            message.withheld |= replay.tells_of_forgotten(message, _draft(turn))
        self._has_withheld |= message.withheld

    def _replays(self) -> dict[str, Replays]:
        people = {self.conversation.user_id, *self.conversation.turns.people}
        return {
            user_id: Replays(
                self.terms.notebooks[user_id],
                self.channel,
                [_draft(t) for at, t in enumerate(self._turns) if at not in self.arrival.known],
                history=True,
            )
            for user_id in people & self.terms.forgetful
        }

    def _notebook_of(self, turn: Turn) -> Notebook:
        return self.notebook if turn.user_id is None else self.terms.notebooks[turn.user_id]

    def _session(self, thread: str) -> Session:
        if thread not in self._sessions:
            session = Session(agent=self.notebook.agent, channel=self.channel, thread=thread)
            session.summary, session.created_at = "", self.channel.created_at
            self._sessions[thread] = session
            self._new_sessions.append(session)
        return self._sessions[thread]

    def _resume(self, thread: Thread) -> TaskNote | None:
        """A session that was there keeps its own summary and task."""
        session = self._session(thread.thread)
        if not session._state.adding:
            return None
        session.created_at = thread.created_at or session.created_at
        session.updated_at = thread.updated_at or session.updated_at
        session.starts_after = self._position_up_to(thread.starts_after)
        if self._has_withheld:  # They may tell of it too.
            return None
        if thread.summary:
            session.summary = thread.summary
            session.summary_through = self._position_up_to(thread.summary_through)
        if not thread.task:
            return None
        note = TaskNote(session=session, notebook=self.notebook)
        note.text = thread.task
        return note

    @cached_property
    def _source_positions(self) -> list[int]:
        return sorted(self._positions)

    def _position_up_to(self, position: int) -> int:
        theirs = self._source_positions
        return self._positions[theirs[at - 1]] if (at := bisect_right(theirs, position)) else 0


def _draft(turn: Turn) -> Draft:
    return Draft(turn.role, turn.content, created_at=turn.created_at)


def _may_teach(message: Message) -> bool:
    is_own = message.by_person and message.notebook_id is not None
    return message.role == Role.USER and is_own and not message.withheld
