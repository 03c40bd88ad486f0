"""Tells what is new in a conversation that a client sends whole, in part, or over again.

Such messages have no ids, so they are known by their words and their place. The risk is taking an
old one for new, which would run its command again or bring back something forgotten. So where two
readings fit, earlier messages count as known, and only the last one as new.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import islice
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from memories.models import Channel, Forgotten, Notebook
from memories.models.memory import folded
from memories.prepared import prepared
from sessions_app.actions.drafts import Draft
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
    """A channel's user messages, latest first, read only as far back as they are needed."""

    def __init__(self, notebook: Notebook, channel: Channel, *, speaker: str, thread: str) -> None:
        self.notebook, self.channel = notebook, channel
        self.speaker, self.thread = speaker, thread
        self._turns: list[Message] = []
        self._pages = list(PAGES)
        self._replies: dict[int, list[Message]] = {}

    def replies_to(self, turn: Message) -> list[Message]:
        if turn.position not in self._replies:
            replies = self._replies[turn.position] = _replies_in(
                self.channel.pk, self.notebook.pk, turn.position
            )
            for reply in replies:
                reply.channel = self.channel
        return self._replies[turn.position]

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

    def missing_from(self, turn: Message, exchange: Exchange) -> list[Draft]:
        """The replies that the client has and the turn still waits for."""
        replies = [reply for reply in self.replies_to(turn) if reply.role != Role.SYSTEM]
        if turn.redacted or not self._is_own(turn):
            return []
        if not replies:
            return exchange.replies
        waiting = self._open_calls(turn)
        # The last with each id, since some servers number the calls of every step from nought.
        return list(
            {r.tool_call_id: r for r in exchange.results if r.tool_call_id in waiting}.values()
        )

    def _open_calls(self, turn: Message) -> set[str]:
        waiting: set[str] = set()
        for reply in self.replies_to(turn):
            if reply.role == Role.ASSISTANT or reply.redacted:
                waiting = _call_ids(reply)
            waiting.discard(reply.details.get("tool_call_id", ""))
        return waiting

    def _awaiting(self, exchange: Exchange) -> Message | None:
        """The turn that made these calls or, failing that, the latest with these words."""
        call_id, fallback = exchange.results[-1].tool_call_id, None
        words = folded(exchange.asked.content) if exchange.asked else None
        for turn in self._own(most=sum(PAGES[:2])):
            if words is None or turn.redacted or folded(turn.content) == words:
                if any(call_id in _call_ids(reply) for reply in self.replies_to(turn)):
                    return turn
                if words is not None:
                    fallback = fallback or turn
        return fallback

    def _after(self, known: Message) -> Message | None:
        return next((t for t in reversed(self._turns) if t.position > known.position), None)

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
                older = _turns_in(self.channel.pk).filter(position__lt=self._turns[-1].position)
                page = list(older[:size])
            else:
                page = _latest_turns_in(self.channel.pk)
            for turn in page:
                turn.channel = self.channel
            self._turns += page
            if len(page) < size:
                self._pages.clear()
            yield from page


def _turns_in(channel_id: UUID) -> QuerySet[Message]:
    turns = Message.objects.filter(channel=channel_id, role=Role.USER)
    return turns.defer("sealed_vector").order_by("-position")


@prepared
def _latest_turns_in(channel_id: UUID) -> QuerySet[Message]:
    return _turns_in(channel_id)[: PAGES[0]]


@prepared
def _replies_in(channel_id: UUID, notebook_id: UUID, run: int) -> QuerySet[Message]:
    later = Message.objects.filter(channel=channel_id, position__gt=run).defer("sealed_vector")
    return later.filter(notebook=notebook_id, run=run).order_by("position")


def _call_ids(message: Message) -> set[str]:
    return {str(call.get("id")) for call in message.details.get("tool_calls", [])}
