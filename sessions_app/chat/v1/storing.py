"""Stores what is new in a conversation that a client sends, in one channel or chat."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from memories.access import Actor
from memories.errors import Refusal
from memories.limits import MESSAGES_PER_CALL
from memories.models import Channel, Forgotten, Notebook
from sessions_app.access import is_public
from sessions_app.actions import messages
from sessions_app.actions.drafts import Draft, check_draft
from sessions_app.actions.editing import abandon
from sessions_app.actions.forgetting.replays import LONG_AGO
from sessions_app.actions.forgetting.withhold import withhold
from sessions_app.actions.sessions import session_in
from sessions_app.chat.v1.finding_chat import same_turns
from sessions_app.chat.v1.resent import Exchange, Stored
from sessions_app.language.commands.parsing import parse_commands
from sessions_app.llm.tool_calls import Spoken, pair
from sessions_app.models import Message, Role, Session

# Any other command is withheld as a matter of course, and may well be given again.
SAVING = ("remember", "update", "narrow", "private")
COMPARED_WORDS = 200


class Reception:
    """It works under the notebook's lock, and leaves the commands in `stores` for afterwards."""

    def __init__(
        self,
        actor: Actor,
        notebook: Notebook,
        channel: Channel,
        *,
        speaker: str,
        thread: str,
        is_chat: bool,
        session: Session | None = None,
    ) -> None:
        """The channel is one that the agent belongs to. `session` is the chat's, if it is known."""
        self._known_session = session
        self.actor, self.notebook, self.channel = actor, notebook, channel
        self.speaker, self.thread, self.is_chat = speaker, thread, is_chat
        self.stored = Stored(
            notebook, channel, speaker=speaker or notebook.person, thread=thread, is_chat=is_chat
        )
        self.stores: list[messages.Stored] = []
        # Whether the turn had been sent before.
        self.is_resent = False
        # The earlier wording of the turn, whose lessons are to be withdrawn afterwards.
        self.edited: Message | None = None

    def take(
        self,
        exchanges: Sequence[Exchange],
        *,
        copy_of: Message | None,
        after: Message | None,
        resends: bool,
    ) -> Message | None:
        """Returns the turn to answer. `copy_of` is a withdrawn message that it may be again."""
        if not exchanges:
            self._open_session(after)
            return after
        *earlier, current = exchanges
        known, last = self.stored.last_known(earlier)
        if after and not any(exchange.asked for exchange in earlier):
            known, last = len(earlier), after
        unseen = earlier[known:]
        turn = self.stored.same_turn(current, after=None if unseen else last)
        if not (turn or earlier or after or current.replies):
            turn = self._regenerated_opening(current)
        self._open_session(turn or last)
        # Several chats may share a named channel, and a response may be followed more than once.
        if self.is_chat and current.asked and not (after or unseen or current.replies):
            self._drop_later(turn, last, exchanges, resends=resends)
        if turn:
            return self._resume(turn, current)
        if copy_of and current.asked:
            return self._store_withdrawn(current.asked, copy_of)
        if last and known and last.session_id == self.session.pk:
            self._complete(last, earlier[known - 1])
        # Where there are others, only a name says who spoke the client's earlier messages.
        if unseen and (all(e.asked and e.asked.speaker for e in unseen) or not self._is_public()):
            self._store_earlier(unseen)
        return self._begin(current)

    def _drop_later(
        self,
        turn: Message | None,
        last: Message | None,
        exchanges: Sequence[Exchange],
        *,
        resends: bool,
    ) -> None:
        """The client has gone back in its chat, to regenerate an answer or to edit a message."""
        dropped, asked = [], exchanges[-1].asked
        if turn:
            dropped = self.stored.later_than(turn)
        # Examples and notes that a client puts before every message have no marks, or no answer.
        elif last and last.words_mark and exchanges[-2].replies:
            dropped = self.stored.later_than(last)
            self.edited = next(iter(dropped), None)
            if not dropped and len(exchanges) == 2 and (earlier := self._reworded_as(last)):
                dropped, self.edited = earlier, earlier[0]
        elif asked and len(exchanges) == 1 and (resends or self.stored.is_resent()):
            turns = self.stored.later_than(None)
            # Otherwise it is the next turn or, from one that always resends, a prompt of its own.
            is_edit = bool(turns) and _resembles(turns[0].content, asked.content)
            dropped, self.edited = (
                turns if resends or is_edit else [],
                turns[0] if is_edit else None,
            )
        if dropped:
            abandon(self.session, dropped)
            self.session.refresh_from_db(fields=["sealed_summary"])

    def _reworded_as(self, first: Message) -> list[Message]:
        """It came alone, and passed for the next turn. Resent as the first, it shows an edit."""
        if first.chain_mark != first.words_mark:
            return []
        earlier = [turn for turn in self.stored.later_than(None) if turn.position < first.position]
        return earlier if earlier and _resembles(earlier[0].content, first.content) else []

    def _regenerated_opening(self, exchange: Exchange) -> Message | None:
        """A named channel is one long conversation, in which the same words are said anew."""
        twin = self.stored.opening_again(same_turns(exchange))
        return twin if twin and (self.is_chat or is_withdrawn(twin, exchange)) else None

    def _open_session(self, known: Message | None) -> None:
        """A conversation that is recognised stays in its thread, though the client names none."""
        thread = self.thread or (known.thread if known else "")
        self.session = (
            self._known_session
            or session_in(self.notebook, self.channel, thread, is_chat=self.is_chat)[0]
        )

    def _resume(self, turn: Message, exchange: Exchange) -> Message:
        self.is_resent = True
        if superseded := self.stored.superseded(turn, exchange):
            withhold(superseded)
            self.session.refresh_from_db(fields=["sealed_summary"])
        if exchange.results:
            self._complete(turn, exchange)
        return turn

    def _store_withdrawn(self, asked: Draft, original: Message) -> Message:
        self.is_resent = True
        [turn] = self._store([replace(asked, created_at=original.sent_at)], history=True)
        withhold([turn])
        return turn

    def _begin(self, exchange: Exchange) -> Message | None:
        if exchange.asked is None:
            return None
        # With tool results it was asked before, and may since have been forgotten.
        if exchange.results and not self._without_forgotten([exchange]):
            return None
        # Without results, what follows it is the start of an answer for the model to finish.
        replies = exchange.replies if exchange.results else []
        return self._store([exchange.asked, *self._storable(replies)])[0]

    def _complete(self, turn: Message, exchange: Exchange) -> None:
        if missing := self._storable(self.stored.missing_from(turn, exchange)):
            self._store(with_tool_names(missing, self.stored.replies_to(turn)), reply_to=turn)

    def _store_earlier(self, unseen: Sequence[Exchange]) -> None:
        """What was answered elsewhere is history. What was said since the last answer is news."""
        unseen = self._without_forgotten([e for e in unseen if e.asked])
        answered = max((place for place, e in enumerate(unseen, 1) if e.replies), default=0)
        for exchanges, history in ((unseen[:answered], True), (unseen[answered:], False)):
            drafts = [d for e in exchanges if e.asked for d in (e.asked, *e.replies)]
            if history:  # It may be examples that all the client's chats begin with.
                drafts = [replace(draft, words_mark=None, chain_mark=None) for draft in drafts]
            if drafts := self._storable(drafts)[-MESSAGES_PER_CALL:]:
                self._store(drafts, history=history)

    def _without_forgotten(self, exchanges: Sequence[Exchange]) -> list[Exchange]:
        forgotten = Forgotten.since(self.notebook, LONG_AGO)
        return [
            exchange
            for exchange in exchanges
            if not any(
                draft and forgotten.is_in(draft.content, said_at=LONG_AGO)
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

    def _is_public(self) -> bool:
        stranger = self.speaker not in ("", self.notebook.person)
        return stranger or is_public(self.notebook, self.channel)

    def _store(
        self, drafts: Sequence[Draft], *, history: bool = False, reply_to: Message | None = None
    ) -> list[Message]:
        placed = [
            replace(draft, speaker=draft.speaker or self.speaker, thread=self.thread)
            if draft.role == Role.USER
            else draft
            for draft in drafts
        ]
        batch = messages.Batch(self.actor, self.notebook, self.session, placed, history=history)
        stored = batch.write(reply_to=reply_to, follow_up=False)
        if history or reply_to:  # For the turn itself, that waits until it has been answered.
            messages.touch(self.notebook, self.session)
        self.stores.append(stored)
        return stored.messages


def is_withdrawn(turn: Message, exchange: Exchange) -> bool:
    """Whether these words, sent as this turn before, would bring back what was forgotten since."""
    if not (turn.withheld and exchange.asked):
        return False
    return all(command.action in SAVING for command in parse_commands(exchange.asked.content))


def _resembles(one: str, other: str) -> bool:
    before, after = (text.casefold().split()[:COMPARED_WORDS] for text in (one, other))
    return SequenceMatcher(None, before, after, autojunk=False).ratio() >= 0.5


def with_tool_names(drafts: Sequence[Draft], earlier: Sequence[Spoken] = ()) -> list[Draft]:
    """A result names only its call, and learning must know which tool gave it."""
    names = {id(each.result): each.call.name for each in pair([*earlier, *drafts])}
    return [replace(d, name=name) if (name := names.get(id(d))) else d for d in drafts]
