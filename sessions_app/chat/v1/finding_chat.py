"""Finds the chat that a request without an id belongs to, by the history that it resends.

Each turn is stored with two keyed digests: of its words, and of all the user messages that led to
it. A few index look-ups then find the turn, however many chats there are. Many chats begin alike,
so the answer has to fit too. A wrong match shows one chat to another, and a missed one only stores
some history twice, so in doubt it is a new chat.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from uuid import UUID

from django.db.models import OuterRef, QuerySet, Subquery, Value
from django.db.models.functions import Coalesce
from django.utils import timezone

from memories.models import Notebook
from memories.models.memory import folded
from memories.prepared import prepared
from sessions_app.chat.v1.places import is_in_a_chat
from sessions_app.chat.v1.resent import RETRY_WINDOW, Exchange
from sessions_app.models import Message, Role

# The latest turns with the same words. An older one's chat goes on as a new one.
MOST_ALIKE = 20
# How many of the client's last exchanges may have failed, or been answered elsewhere.
MOST_MISSED = 4


def with_marks(
    notebook: Notebook, exchanges: Sequence[Exchange], *, chain: str = ""
) -> list[Exchange]:
    """Only a first message's two marks are equal. `chain` is that of the turn before these."""
    digest, marked = notebook.data_key.digest, []
    for exchange in exchanges:
        if exchange.asked:
            words = digest(folded(exchange.asked.content), purpose="turn")
            chain = digest(chain + words, purpose="chain") if chain else words
            asked = replace(exchange.asked, words_mark=words, chain_mark=chain)
            exchange = replace(exchange, asked=asked)
        marked.append(exchange)
    return marked


class Candidate:
    """A stored turn that may be the one that the client has."""

    def __init__(self, turn: Message) -> None:
        self.turn = turn

    @cached_property
    def replies(self) -> list[Message]:
        return self.turn.channel.claim(_replies(self.turn.session_id, self.turn.position))

    @cached_property
    def answers(self) -> list[Message]:
        return [reply for reply in self.replies if reply.role == Role.ASSISTANT]

    @property
    def following(self) -> str | None:
        """The words mark of its chat's next turn, if there is one."""
        return self.turn.following  # type: ignore[attr-defined]

    def has_answer_of(self, exchange: Exchange) -> bool:
        theirs = [folded(r.content) for r in exchange.replies if r.role == Role.ASSISTANT]
        if not theirs or not self.answers:
            return not self.answers
        # Clients add citations and reasoning to an answer.
        ours = (folded(answer.content) for answer in self.answers)
        return any(answer.redacted for answer in self.answers) or any(
            text in theirs[-1] if text else not theirs[-1] for text in ours
        )

    def is_waiting(self) -> bool:
        is_recent = timezone.now() - self.turn.received_at < RETRY_WINDOW
        return is_recent and not self.answers and self.following is None


def find_chat(notebook: Notebook, exchanges: Sequence[Exchange]) -> Candidate | None:
    """One of its turns, or None for a new chat. The exchanges come from `with_marks`."""
    return next(_matches(notebook, exchanges), None) if exchanges else None


def same_turns(exchange: Exchange) -> list[Message]:
    """The latest turns, in any channel, with the same words after the same words."""
    return _with_chain(exchange.asked.chain_mark) if exchange.asked else []


def _matches(notebook: Notebook, exchanges: Sequence[Exchange]) -> Iterator[Candidate]:
    """Best first. Each step costs queries, and the first nearly always settles it."""
    current, asked = exchanges[-1], [exchange for exchange in exchanges if exchange.asked]

    def in_chats(turns: Iterable[Message]) -> list[Candidate]:
        return [Candidate(t) for t in turns if t.session_id and is_in_a_chat(notebook, t)]

    if current.results:
        turns = same_turns(current) if current.asked else _latest(notebook.pk)
        yield from (each for each in in_chats(turns) if current.answers_a_call_in(each.answers))
    for place in reversed(range(len(asked) - 1)[-MOST_MISSED:]):
        yield from _continued(in_chats(same_turns(asked[place])), asked, place)
        yield from _cut_short(in_chats(_with_words(_words(asked[place]))), asked, place)
    for each in in_chats(same_turns(current)):
        # Once answered, a lone message that comes again starts a new chat.
        if len(asked) > 1 or current.results or each.is_waiting():
            yield each
    if len(asked) > 1:
        yield from _unwrapped(in_chats(_latest(notebook.pk)), asked[-2])


def _continued(
    alike: Sequence[Candidate], asked: Sequence[Exchange], place: int
) -> Iterator[Candidate]:
    """Chats with all the same user messages up to this place."""
    exchange, goes_on = asked[place], (None, _words(asked[place + 1]))
    yield from (c for c in alike if c.has_answer_of(exchange) and c.following in goes_on)
    # The next message was edited.
    yield from (c for c in alike if c.answers and exchange.replies and c.has_answer_of(exchange))
    if place:  # The client has rewritten the answer, but several messages agree.
        yield from (c for c in alike if c.following in goes_on)


def _cut_short(
    alike: Sequence[Candidate], asked: Sequence[Exchange], place: int
) -> Iterator[Candidate]:
    """For a client that sends only its last few exchanges."""
    exchange, goes_on = asked[place], (None, _words(asked[place + 1]))
    for each in alike:
        if each.answers and each.has_answer_of(exchange) and each.following in goes_on:
            before = _earlier_turns(each.turn.session_id, each.turn.position) if place else []
            if not place or any(
                _holds(turn, asked[place - 1]) for turn in each.turn.channel.claim(before)
            ):
                yield each


def _unwrapped(latest: Sequence[Candidate], exchange: Exchange) -> Iterator[Candidate]:
    """Some clients put retrieved text round a question, and later resend it bare."""
    for each in latest:
        is_wrapped = each.turn.words_mark != _words(exchange) and _holds(each.turn, exchange)
        if is_wrapped and each.answers and each.has_answer_of(exchange) and each.following is None:
            yield each


def _holds(turn: Message, exchange: Exchange) -> bool:
    assert exchange.asked
    is_same = turn.words_mark == exchange.asked.words_mark
    return is_same or folded(exchange.asked.content) in folded(turn.content)


def _words(exchange: Exchange) -> str | None:
    return exchange.asked.words_mark if exchange.asked else None


def _turns() -> QuerySet[Message]:
    later = Message.objects.filter(
        session=OuterRef("session"),
        position__gt=OuterRef("position"),
        role=Role.USER,
        abandoned=False,
    )
    following = later.order_by("position").values(mark=Coalesce("words_mark", Value("")))[:1]
    turns = Message.objects.select_related("channel").defer("sealed_vector")
    turns = turns.annotate(following=Subquery(following))
    return turns.filter(channel__erased_at=None, abandoned=False).order_by("-received_at")


@prepared
def _with_chain(mark: str | None) -> QuerySet[Message]:
    return _turns().filter(chain_mark=mark)[:MOST_ALIKE]


def _with_words(mark: str | None) -> QuerySet[Message]:
    return _turns().filter(words_mark=mark)[:MOST_ALIKE]


def _latest(notebook_id: UUID) -> QuerySet[Message]:
    return _turns().filter(notebook=notebook_id, role=Role.USER)[:MOST_ALIKE]


@prepared
def _replies(session_id: UUID | None, run: int) -> QuerySet[Message]:
    return Message.objects.filter(session=session_id, run=run).defer("sealed_vector")


def _earlier_turns(session_id: UUID | None, position: int) -> QuerySet[Message]:
    earlier = Message.objects.filter(session=session_id, role=Role.USER, position__lt=position)
    return (
        earlier.filter(abandoned=False).defer("sealed_vector").order_by("-position")[:MOST_MISSED]
    )
