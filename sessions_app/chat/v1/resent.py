"""Tells what is new in a conversation that a client sends whole, in part, or over again.

Such messages have no ids, so they are known by their words and their place. The risk is taking an
old one for new, which would run its command again or bring back something forgotten. So where two
readings fit, earlier messages count as known, and only the last one as new.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import islice, takewhile
from uuid import UUID

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from memories.models import Channel, Forgotten, Notebook
from memories.models.memory import folded
from memories.prepared import prepared
from sessions_app.actions.drafts import Draft
from sessions_app.llm.tool_calls import calls_of, pair
from sessions_app.models import Message, Role

# The first page nearly always settles it. The rest are for an old chat that is taken up again.
PAGES = (4, 50, 500, 2000)
# Past this, the same unanswered words are being said anew.
RETRY_WINDOW = timedelta(minutes=15)


@dataclass(frozen=True)
class Exchange:
    """A user's message and what followed it. A client that sends only tool results has none."""

    asked: Draft | None
    replies: list[Draft] = field(default_factory=list)

    @property
    def results(self) -> list[Draft]:
        return [reply for reply in self.replies if reply.role == Role.TOOL]

    def answers_a_call_in(self, stored: Sequence[Message]) -> bool:
        return any(c.id == self.results[-1].tool_call_id for m in stored for c in calls_of(m))


def exchanges_in(drafts: Sequence[Draft]) -> list[Exchange]:
    exchanges: list[Exchange] = []
    for draft in drafts:
        if draft.role == Role.USER:
            exchanges.append(Exchange(draft))
        elif exchanges:
            exchanges[-1].replies.append(draft)
        elif draft.role == Role.TOOL or draft.tool_calls:
            exchanges.append(Exchange(None, [draft]))
    return exchanges


class Stored:
    """A channel's or a chat's user messages, latest first, read only as far back as needed."""

    def __init__(
        self, notebook: Notebook, channel: Channel, *, speaker: str, thread: str, is_chat: bool
    ) -> None:
        self.chat = thread if is_chat else None
        self.notebook, self.channel = notebook, channel
        self.speaker, self.thread = speaker, thread
        self._turns: list[Message] = []
        self._pages = list(PAGES)
        self._replies: dict[int, list[Message]] = {}

    def replies_to(self, turn: Message) -> list[Message]:
        if turn.position not in self._replies:
            # A chat has one session, which spares reading through all the later chats.
            session_id = turn.session_id if self.chat else None
            replies = _replies_in(self.channel.pk, session_id, self.notebook.pk, turn.position)
            self._replies[turn.position] = self.channel.claim(replies)
        return self._replies[turn.position]

    def know(self, turn: Message, run: Sequence[Message]) -> None:
        """Spares reading again the run by which the chat was found."""
        ours = (m for m in run if m.notebook_id == self.notebook.pk and m.position > turn.position)
        self._replies[turn.position] = self.channel.claim(sorted(ours, key=lambda m: m.position))

    def _is_answered(self, turn: Message) -> bool:
        return any(reply.role == Role.ASSISTANT for reply in self.replies_to(turn))

    def last_known(self, earlier: Sequence[Exchange]) -> tuple[int, Message | None]:
        """How many of these exchanges the channel has had, and its copy of the last of them."""
        places = {folded(e.asked.content): i for i, e in enumerate(earlier, 1) if e.asked}
        count, copy = 0, None
        for index, turn in enumerate(self._read() if places else ()):
            if index == 0 and self._is_wrapped_copy(turn, earlier[-1]):
                return len(earlier), turn
            if (place := places.get(folded(turn.content), 0)) > count:
                count, copy = place, turn
            if count == len(earlier):
                break
        # A blanked message is known only by its place.
        while copy and count < len(earlier) and (after := self._after(copy)) and after.redacted:
            count, copy = count + 1, after
        if copy is None and self._turns and self._turns[0].redacted:
            return len(earlier), self._turns[0]
        return count, copy

    def same_turn(self, exchange: Exchange, *, after: Message | None) -> Message | None:
        """The turn that this one retries, regenerates or continues. `after` came just before it."""
        if exchange.results:
            return self._awaiting(exchange)
        if exchange.asked is None:
            return None
        words = folded(exchange.asked.content)
        latest = next(self._own(most=PAGES[0]), None)
        if (
            latest
            and timezone.now() - latest.received_at < RETRY_WINDOW
            and (folded(latest.content) == words or self._was_blanked(latest, words))
            and not self._is_answered(latest)
        ):
            return latest
        following = self._after(after) if after else None
        if following and self._is_own(following):
            return following if following.redacted or folded(following.content) == words else None
        return None

    def opening_again(self, twins: Sequence[Message]) -> Message | None:
        """The chat's first message, if a lone one with its words can only be a regeneration.

        `twins` also came alone. From a client that never resends, every message does.
        """
        twin = next((t for t in twins if t.channel_id == self.channel.pk and self._is_own(t)), None)
        if twin is None:
            return None
        turns = Message.objects.filter(session=twin.session_id, role=Role.USER, abandoned=False)
        resent = turns.exclude(chain_mark=None).exclude(chain_mark=F("words_mark"))
        if turns.exclude(pk=twin.pk).exists() and not resent.exists():
            return None
        return twin

    def later_than(self, known: Message | None) -> list[Message]:
        """The speaker's turns that came through /v1 and are still shown, oldest first."""
        later = takewhile(lambda t: known is None or t.position > known.position, self._read())
        return [t for t in later if t.words_mark and not t.withheld and self._is_own(t)][::-1]

    def is_resent(self) -> bool:
        """Whether the latest turn came with history, so that a lone one may be the first again."""
        return any(t.chain_mark != t.words_mark for t in islice(self._own(most=PAGES[0]), 1))

    def superseded(self, turn: Message, exchange: Exchange) -> list[Message]:
        """The replies that the client has dropped, since it asks for an answer in their place."""
        replies = [reply for reply in self.replies_to(turn) if reply.role != Role.SYSTEM]
        if exchange.results:
            answers = takewhile(lambda r: r.role != Role.TOOL and not calls_of(r), replies[::-1])
            replies = list(answers)
        elif exchange.replies:
            return []  # The model is to finish them.
        return [reply for reply in replies if not reply.withheld]

    def missing_from(self, turn: Message, exchange: Exchange) -> list[Draft]:
        """The replies that the client has and the turn still waits for."""
        replies = [reply for reply in self.replies_to(turn) if reply.role != Role.SYSTEM]
        if turn.redacted or not self._is_own(turn):
            return []
        if not replies:
            return exchange.replies
        step = next((r for r in replies[::-1] if r.role == Role.ASSISTANT or r.redacted), None)
        waiting = {p.call.id for p in pair(replies) if p.caller is step and not p.result}
        # The last with each id, since some servers number the calls of every step from nought.
        return list(
            {r.tool_call_id: r for r in exchange.results if r.tool_call_id in waiting}.values()
        )

    def _awaiting(self, exchange: Exchange) -> Message | None:
        """The turn that made these calls or, failing that, the latest with these words."""
        fallback = None
        words = folded(exchange.asked.content) if exchange.asked else None
        for turn in self._own(most=sum(PAGES[:2])):
            if words is None or turn.redacted or folded(turn.content) == words:
                if exchange.answers_a_call_in(self.replies_to(turn)):
                    return turn
                if words is not None:
                    fallback = fallback or turn
        return fallback

    def _after(self, known: Message) -> Message | None:
        later = list(takewhile(lambda turn: turn.position > known.position, self._read()))
        return later[-1] if later else None

    def _was_blanked(self, turn: Message, words: str) -> bool:
        """Whether these could be its words, forgotten since it was sent."""
        sent = turn.sent_at
        return turn.redacted and Forgotten.since(self.notebook, sent).is_in(words, said_at=sent)

    def _is_wrapped_copy(self, turn: Message, exchange: Exchange) -> bool:
        """Some clients put retrieved text round a question, and later resend it bare."""
        if not (exchange.asked and exchange.replies):
            return False
        asked, words = folded(exchange.asked.content), folded(turn.content)
        if asked == words or asked not in words:
            return False
        answer = folded(exchange.replies[-1].content)
        return any(folded(reply.content) == answer for reply in self.replies_to(turn))

    def _is_own(self, turn: Message) -> bool:
        return (
            turn.notebook_id == self.notebook.pk
            and turn.speaker == self.speaker
            and self.thread in ("", turn.thread)
        )

    def _own(self, *, most: int) -> Iterator[Message]:
        return filter(self._is_own, islice(self._read(), most))

    def _read(self) -> Iterator[Message]:
        yield from list(self._turns)
        while self._pages:
            size = self._pages.pop(0)
            if self._turns:
                older = _turns_in(self.channel.pk, self.chat)
                page = list(older.filter(position__lt=self._turns[-1].position)[:size])
            else:
                page = _latest_turns_in(self.channel.pk, self.chat)
            for turn in page:
                turn.channel = self.channel
            self._turns += page
            if len(page) < size:
                self._pages.clear()
            yield from page


def _turns_in(channel_id: UUID, chat: str | None) -> QuerySet[Message]:
    turns = Message.objects.filter(channel=channel_id, role=Role.USER, abandoned=False)
    if chat is not None:
        turns = turns.filter(thread=chat)
    return turns.defer("sealed_vector").order_by("-position")


@prepared
def _latest_turns_in(channel_id: UUID, chat: str | None) -> QuerySet[Message]:
    return _turns_in(channel_id, chat)[: PAGES[0]]


def _replies_in(
    channel_id: UUID, session_id: UUID | None, notebook_id: UUID, run: int
) -> QuerySet[Message]:
    where = Q(channel=channel_id) if session_id is None else Q(session=session_id)
    later = Message.objects.filter(where, position__gt=run).defer("sealed_vector")
    return later.filter(notebook=notebook_id, run=run).order_by("position")
