"""Recalls the passages that bear on a turn, from as far as the agent's `recall_history` allows.

A mistake here shows one conversation to another. So a turn gets its own session's history, and
only the person's own turn, with nobody else in the room, can get more.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from django.utils import timezone

from memories.access import Reach
from memories.embedding.vectors import Query
from memories.models import Agent, RecallHistory
from memories.recall.ranking import Flags
from sessions_app.models import Message, Session
from sessions_app.recall.cache import indexes
from sessions_app.recall.choosing import in_order_of_need
from sessions_app.recall.corrections import corrections
from sessions_app.recall.cut_passages import Span
from sessions_app.recall.history import History
from sessions_app.recall.index import PassageIndex, Source
from sessions_app.recall.masking import quotes
from sessions_app.recall.question import is_about_the_assistant
from sessions_app.recall.ranking import Hit, rank

# However large the budget, more than this would bury the few that matter.
MOST_PASSAGES = 120
# A context quotes a passage without its neighbours, so it must stand more on its own.
COMPANY = 0.5


class Place(NamedTuple):
    message: UUID
    span: Span
    score: float


class Passage(NamedTuple):
    message: UUID
    span: Span
    text: str
    role: str
    speaker: str
    channel: UUID
    # The channel's name, if it is not the turn's own.
    elsewhere: str
    said_at: datetime
    position: int
    score: float = 0
    # The current text of each memory that was learned from it and has been corrected since.
    corrections: tuple[str, ...] = ()
    # Those of them that only seem to replace it.
    guesses: frozenset[str] = frozenset()


def recalls_history(agent: Agent) -> bool:
    reads_back = agent.add_history_to_messages and agent.read_chat_history
    return reads_back and agent.recall_history != RecallHistory.OFF


def recall_passages(
    reach: Reach,
    session: Session | None,
    turn: Message | None,
    queries: Sequence[tuple[Query, float]],
    *,
    characters: int,
    known: Collection[str] = (),
    revision: int | None = None,
) -> list[Passage]:
    """About so many characters, best first. Each query comes with its handicap.

    `known` holds the texts of the messages that the model will be shown anyway. `revision` is the
    channel's, if it has only just been read.
    """
    history = _history(reach, session)
    if history is None or not queries:
        return []
    history = replace(history, revision=revision)
    limit, today = min(characters // 100 + 1, MOST_PASSAGES), timezone.now().date()
    rankings = []
    with indexes.current(history, model=queries[0][0].model) as index:
        visible = _visible(index, history, session)
        for query, handicap in queries:
            hits = rank(
                index,
                visible,
                query.text,
                query.vector,
                limit=limit,
                today=today,
                known=known,
                company=COMPANY,
            )
            if handicap:
                hits = [hit._replace(score=hit.score - handicap) for hit in hits]
            rankings.append(hits)
        favour_users = not is_about_the_assistant(queries[0][0].text)
        places = _enough(index, in_order_of_need(rankings, favour_users=favour_users), characters)
    messages = history.messages([place.message for place in places])
    if turn:  # An earlier turn that is answered again knows nothing of what followed it.
        messages = {
            pk: message
            for pk, message in messages.items()
            if message.run <= turn.position or message.channel_id != turn.channel_id
        }
    return read_passages(reach, messages, places)


def read_passages(
    reach: Reach, messages: dict[UUID, Message], places: Sequence[Place]
) -> list[Passage]:
    """The passages at these places, as far as `History.messages` has given their messages."""
    texts = quotes([(messages[pk], span) for pk, span, _ in places if pk in messages])
    overtaken = [pk for pk, m in messages.items() if m.is_overtaken]  # type: ignore[attr-defined]
    corrected, here = corrections(reach, overtaken), reach.channel_id
    passages = []
    for pk, span, score in places:
        if message := messages.get(pk):
            text = next(texts)
            since = [each for each in corrected.get(pk, ()) if each.is_of(text)]
            current = [each.current for each in since]
            if None in current:
                continue  # It is wrong, and this turn may not be told what is right.
            passages.append(
                Passage(
                    message=pk,
                    span=span,
                    text=text,
                    role=message.role,
                    speaker=message.speaker,
                    channel=message.channel_id,
                    elsewhere="" if message.channel_id == here else str(message.channel),
                    said_at=message.created_at,
                    position=message.position,
                    score=score,
                    corrections=tuple(dict.fromkeys(filter(None, current))),
                    guesses=frozenset(c.current for c in since if c.current and c.is_guess),
                )
            )
    return passages


def _history(reach: Reach, session: Session | None) -> History | None:
    agent = reach.notebook.agent
    if not recalls_history(agent):
        return None
    alone = reach.by_person and not (reach.public or reach.narrow)
    if alone and agent.recall_history == RecallHistory.EVERYWHERE:
        return History(reach.notebook, reach.channel, everywhere=True)
    return History(reach.notebook, session.channel) if session else None


def _visible(index: PassageIndex, history: History, session: Session | None) -> Flags:
    if session is None:
        return index.visible(lambda source: source.personal)
    covered = _covered_by(session)
    if history.everywhere:
        return index.visible(lambda source: source.personal or covered(source))
    return index.visible(covered) & (index.positions.rows > session.starts_after)


def _covered_by(session: Session) -> Callable[[Source], bool]:
    """Its own messages, and those that reached its channel or thread through other agents."""
    # As integers, which compare several times faster, for an index of thousands of chats.
    channel = session.channel_id.int

    def covered(source: Source) -> bool:
        if source.channel.int != channel:
            return False
        if source.agent == session.agent_id:
            return source.session == session.pk
        return session.thread in ("", source.thread)

    return covered


def _enough(index: PassageIndex, hits: list[Hit], characters: int) -> list[Place]:
    hits, places = hits[:MOST_PASSAGES], []
    for hit, (message, span) in zip(hits, index.places([hit.row for hit in hits]), strict=True):
        if characters <= 0:
            break
        places.append(Place(message, span, hit.score))
        characters -= span.end - span.start
    return places
