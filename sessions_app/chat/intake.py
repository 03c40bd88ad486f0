"""Stores what is new in a conversation that a client sends, and finds the turn to answer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from memories.access import Actor
from memories.actions.collisions import rerun_on_collision
from memories.actions.locking import writing
from memories.errors import Refusal
from memories.limits import MESSAGES_PER_CALL
from memories.models import Channel, Forgotten, Notebook
from sessions_app.access import is_public
from sessions_app.actions.commands import Outcome
from sessions_app.actions.drafts import Draft, check_draft
from sessions_app.actions.messages import post_messages
from sessions_app.actions.sessions import open_session
from sessions_app.chat.resent import Exchange, Stored
from sessions_app.models import Message, Role, Session

# The name of the system message that keeps a command's outcome, for when its turn is retried.
OUTCOME = "memory_command"
EVER = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Intake:
    session: Session
    # None when nobody has asked anything, as with a system message alone.
    turn: Message | None
    # What to tell the person, if the turn was a memory command.
    outcome: str = ""


@rerun_on_collision
def take_in(
    *,
    actor: Actor,
    notebook: Notebook,
    channel: Channel,
    exchanges: Sequence[Exchange],
    speaker: str = "",
    thread: str = "",
) -> Intake:
    """The last exchange is the one to answer."""
    # Under the lock, so that a request and its retry cannot both find their turn new.
    with writing(actor, notebook):
        return Reception(actor, notebook, channel, speaker, thread).take(exchanges)


class Reception:
    def __init__(
        self, actor: Actor, notebook: Notebook, channel: Channel, speaker: str, thread: str
    ) -> None:
        self.actor, self.notebook, self.channel = actor, notebook, channel
        self.speaker, self.thread = speaker, thread
        self.stored = Stored(notebook, channel, speaker=speaker or notebook.person, thread=thread)
        self.outcomes: list[Outcome] = []

    def take(self, exchanges: Sequence[Exchange]) -> Intake:
        if not exchanges:
            self._open_session(None)
            return Intake(self.session, None)
        *earlier, current = exchanges
        known, last = self.stored.last_known(earlier)
        unseen = earlier[known:]
        turn = self.stored.same_turn(current, after=None if unseen else last)
        self._open_session(turn or last)
        if turn:
            if current.results:
                self._complete(turn, current)
            return Intake(self.session, turn, self._outcome_of(turn))
        if last and last.session_id == self.session.pk:
            self._complete(last, earlier[known - 1])
        # Where there are others, nothing says who spoke the client's earlier messages.
        if unseen and not self._is_public():
            self._store_earlier(unseen)
        return self._begin(current)

    def _open_session(self, known: Message | None) -> None:
        """A conversation that is recognised stays in its thread, though the client names none."""
        thread = self.thread or (known.thread if known else "")
        self.session, _ = open_session(
            actor=self.actor, notebook=self.notebook, channel=self.channel, thread=thread
        )

    def _begin(self, exchange: Exchange) -> Intake:
        if exchange.asked is None:
            return Intake(self.session, None)
        # With tool results it was asked before, and may since have been forgotten.
        if exchange.results and not self._without_forgotten([exchange]):
            return Intake(self.session, None)
        # Without results, what follows it is the start of an answer for the model to finish.
        replies = exchange.replies if exchange.results else []
        turn = self._post([exchange.asked, *self._storable(replies)])[0]
        if told := "\n".join(outcome.reply for outcome in self.outcomes):
            quoted = tuple(m.pk for o in self.outcomes if o.action != "forget" for m in o.memories)
            self._post([Draft(Role.SYSTEM, told, name=OUTCOME, recalled=quoted)], reply_to=turn)
        return Intake(self.session, turn, told)

    def _complete(self, turn: Message, exchange: Exchange) -> None:
        if missing := self._storable(self.stored.missing_from(turn, exchange)):
            self._post(self._with_tool_names(missing, turn), reply_to=turn)

    def _store_earlier(self, unseen: Sequence[Exchange]) -> None:
        """What was answered elsewhere is history. What was said since the last answer is news."""
        unseen = self._without_forgotten([e for e in unseen if e.asked])
        answered = max((place for place, e in enumerate(unseen, 1) if e.replies), default=0)
        for exchanges, history in ((unseen[:answered], True), (unseen[answered:], False)):
            drafts = [d for e in exchanges if e.asked for d in (e.asked, *e.replies)]
            if drafts := self._storable(drafts)[-MESSAGES_PER_CALL:]:
                self._post(drafts, history=history)

    def _without_forgotten(self, exchanges: Sequence[Exchange]) -> list[Exchange]:
        forgotten = Forgotten.since(self.notebook, EVER)
        return [
            exchange
            for exchange in exchanges
            if not any(
                draft and forgotten.is_in(draft.content, said_at=EVER)
                for draft in (exchange.asked, *exchange.replies)
            )
        ]

    def _storable(self, drafts: Sequence[Draft]) -> list[Draft]:
        """An empty or huge message in the history is the model server's to refuse."""
        storable = []
        for draft in drafts:
            try:
                check_draft(draft, self.session, at="messages")
            except Refusal:
                continue
            storable.append(draft)
        return storable

    def _with_tool_names(self, drafts: Sequence[Draft], turn: Message) -> list[Draft]:
        stored = (m.details.get("tool_calls", []) for m in self.stored.replies_to(turn))
        names = tool_names([call for calls in stored for call in calls])
        return [replace(d, name=d.name or names.get(d.tool_call_id, "")) for d in drafts]

    def _outcome_of(self, turn: Message) -> str:
        notes = (reply for reply in self.stored.replies_to(turn) if reply.role == Role.SYSTEM)
        return next((note.content for note in notes if note.details.get("name") == OUTCOME), "")

    def _is_public(self) -> bool:
        stranger = self.speaker not in ("", self.notebook.person)
        return stranger or is_public(self.notebook, self.channel)

    def _post(
        self, drafts: Sequence[Draft], *, history: bool = False, reply_to: Message | None = None
    ) -> list[Message]:
        placed = [
            replace(draft, speaker=self.speaker, thread=self.thread)
            if draft.role == Role.USER
            else draft
            for draft in drafts
        ]
        posted = post_messages(
            actor=self.actor,
            notebook=self.notebook,
            session=self.session,
            drafts=placed,
            history=history,
            reply_to=reply_to,
            follow_up=False,
        )
        self.outcomes += posted.commands
        return posted.messages


def tool_names(calls: Sequence[dict[str, object]]) -> dict[str, str]:
    """By call id. A result names only its call, and learning must know which tool gave it."""
    return {
        str(call.get("id")): str(tool.get("name") or "")
        for call in calls
        if isinstance(tool := call.get("function") or call.get("custom"), dict)
    }
