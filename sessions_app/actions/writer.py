"""Turns drafts into messages: whose turn each belongs to, and what may be shown of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property

from django.db.models import Q
from django.utils import timezone

from memories.errors import Invalid
from memories.models import Notebook
from sessions_app.access import is_persons, latest_turn
from sessions_app.actions.commands.request import said_before
from sessions_app.actions.drafts import Draft
from sessions_app.actions.forgetting.replays import Replays
from sessions_app.actions.off_record import OffRecord, take_back
from sessions_app.actions.room import read_room
from sessions_app.actions.sessions import take_part
from sessions_app.language.commands.answers import may_answer
from sessions_app.language.commands.command import Command
from sessions_app.learning.queue import COMMAND_LEASE, first_state
from sessions_app.models import Learning, Message, Role, Session, Trace


@dataclass(frozen=True)
class Run:
    """What the assistant's and the tools' messages take from the turn that they answer."""

    position: int
    speaker: str
    by_person: bool
    thread: str = ""
    withheld: bool = False
    off_record: bool = False


class Writer:
    """Turns one batch of drafts into rows, in order. The channel must have been advanced."""

    def __init__(
        self,
        notebook: Notebook,
        session: Session,
        drafts: Sequence[Draft],
        replays: Replays,
        *,
        history: bool,
        reply_to: Message | None,
    ) -> None:
        self.notebook, self.session, self.channel = notebook, session, session.channel
        self.history, self.reply_to = history, reply_to
        self.messages: list[Message] = []
        self._unsaved: list[tuple[Message, Draft]] = []
        room = read_room(notebook, self.channel)
        self._position, self._revision = room.last_position, room.revision
        self._crowded = room.crowded
        self._off_record = OffRecord(session, hushed=room.hushed)
        speakers = {draft.speaker for draft in drafts if draft.role == Role.USER}
        guests = speakers - {"", notebook.person}
        self._overheard = self._crowded or self.channel.shared or bool(guests)
        self._speakers = {notebook.person} if room.knows_person else set()
        self._run: Run | None = None
        self._replays = replays
        replays.resume()

    def add(self, draft: Draft, *, at: str, commands: Sequence[Command] = ()) -> Message:
        self._position += 1
        now = timezone.now()
        if self.messages:  # No two share a time, so the order of learning is certain.
            now = max(now, self.messages[-1].received_at + timedelta(microseconds=1))
        if draft.role == Role.USER:
            self._run = self._begin_run(draft, at=at)
        run = self._run = self._run or self._open_run()
        message = Message(
            channel=self.channel,
            position=self._position,
            session=self.session,
            notebook=self.notebook,
            agent=self.notebook.agent,
            role=draft.role,
            speaker=run.speaker if draft.role == Role.USER else draft.speaker,
            turn_of=run.speaker,
            by_person=run.by_person,
            run=run.position,
            thread=draft.thread or self.session.thread or run.thread,
            overheard=self._overheard,
            in_history=draft.role in (Role.USER, Role.ASSISTANT) and bool(draft.content.strip()),
            created_at=draft.created_at or now,
            utc_offset=_utc_offset(draft),
            received_at=now,
            changed=self._revision,
            names=draft.names,
            words_mark=draft.words_mark,
            chain_mark=draft.chain_mark,
        )
        message.content, message.details = draft.content, draft.details
        self._replays.date(message)
        may_teach = not run.off_record
        if draft.role == Role.USER:
            may_teach = self._off_record.mark(message, commands)
            if message.off_record:
                run = self._run = replace(run, withheld=True, off_record=True)
        message.withheld = run.withheld or self._replays.tells_of_forgotten(message, draft)
        if self.history:
            take_back(message, commands, self.messages)
        else:
            if draft.role == Role.USER and self._is_to_be_obeyed(message, commands):
                message.command_due_at = now + COMMAND_LEASE
            if may_teach:
                message.learning = first_state(message, self.notebook.agent)
            message.learn_after = now if message.learning == Learning.WAITING else None
            if draft.role == Role.ASSISTANT and self._trace and self._answers_trace(run):
                message.trace = self._trace
        self.messages.append(message)
        self._unsaved.append((message, draft))
        return message

    def flush(self) -> None:
        Message.objects.bulk_create(message for message, _ in self._unsaved)
        for message, draft in self._unsaved:
            if draft.recalled:
                self._link_recalled(message, draft)
        self._unsaved.clear()

    def _is_to_be_obeyed(self, turn: Message, commands: Sequence[Command]) -> bool:
        """Whether it holds a command, or may answer a question that one has raised."""
        if commands or not (turn.by_person and may_answer(turn.content)):
            return bool(commands)
        for earlier in reversed(self.messages):
            if earlier.role == Role.USER and earlier.by_person:
                return earlier.command_due_at is not None
        previous = said_before(turn, self.session)
        return bool(previous and (previous.asked or previous.command_due_at))

    def _begin_run(self, draft: Draft, *, at: str) -> Run:
        if not draft.speaker and self._crowded:
            message = "Other people are in this channel, so a user message must name its speaker."
            raise Invalid(message, field=f"{at}.speaker")
        speaker = draft.speaker or self.notebook.person
        by_person = speaker == self.notebook.person
        self._crowded |= not by_person
        if speaker not in self._speakers:
            self._speakers.add(speaker)
            take_part(self.channel, speaker, self.notebook if by_person else None)
        return Run(self._position, speaker, by_person, draft.thread)

    def _open_run(self) -> Run:
        """The run that a batch joins when it does not begin with a user message."""
        turn, certain = (self.reply_to, True) if self.reply_to else self._open_turn()
        if turn is None:
            speaker = "" if self._crowded else self.notebook.person
            return Run(self._position, speaker, by_person=not self._crowded)
        if not certain:
            return Run(turn.position, "", False, turn.thread, turn.off_record, turn.off_record)
        # A forgetting could not check an answer that was still being made, and it may tell.
        trace = self._trace
        overtaken = bool(trace and trace.turn_id == turn.pk and trace.has_lost_a_memory())
        by_person = is_persons(turn, self.notebook)
        withheld = turn.withheld or overtaken
        return Run(turn.position, turn.speaker, by_person, turn.thread, withheld, turn.off_record)

    def _open_turn(self) -> tuple[Message | None, bool]:
        """The turn being answered, and whether it is certain whose it is."""
        latest, trace = latest_turn(self.session), self._trace
        if not trace or not trace.turn or trace.turn == latest or self._is_answered(trace):
            return latest, True
        if latest is None or trace.created_at >= latest.received_at:
            return trace.turn, True
        # Somebody spoke while an answer was being made. If these tool results were taken for
        # theirs, they could be shown what was looked up for another.
        return latest, latest.speaker == trace.turn.speaker

    @cached_property
    def _trace(self) -> Trace | None:
        traces = self.session.traces.filter(notebook=self.notebook).select_related("turn")
        if self.reply_to:
            traces = traces.filter(turn=self.reply_to)
        return traces.order_by("-created_at").first()

    def _is_answered(self, trace: Trace) -> bool:
        """A reply that only calls tools leaves the turn open."""
        last = trace.replies.order_by("-position").first()
        return last is not None and "tool_calls" not in last.details

    def _answers_trace(self, run: Run) -> bool:
        """A trace belongs to the first run that replies after it."""
        assert self._trace
        in_batch = (m for m in self.messages if m.trace_id == self._trace.pk)
        if any(message.run != run.position for message in in_batch):
            return False
        return not self._trace.replies.filter(~Q(run=run.position)).exists()

    def _link_recalled(self, message: Message, draft: Draft) -> None:
        alive = list(self.notebook.memories.filter(pk__in=draft.recalled).only("pk", "notebook"))
        message.recalled.add(*alive)
        if len(alive) < len(set(draft.recalled)):  # One was forgotten while the tool ran.
            message.redact()
            message.save()


def _utc_offset(draft: Draft) -> int | None:
    """Clients write UTC wherever their user is, so only another offset says where that is."""
    offset = draft.created_at.utcoffset() if draft.created_at else None
    return offset // timedelta(minutes=1) if offset else None
