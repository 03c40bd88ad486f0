"""Keeps each session's rolling summary.

It is made from the channel's history alone, never from tool results or memory, because it goes
into everybody's turns. Credentials are masked before anything, or any model, reads it.
"""

import json
import logging
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from memories.text.credentials import mask_conversation, mask_credentials
from sessions_app.context.extractive import summarise_by_extraction
from sessions_app.llm.client import ask, learns_by_model
from sessions_app.llm.failures import ModelFailure
from sessions_app.llm.prompts import prompt
from sessions_app.llm.tokens import cut_to
from sessions_app.models import Message, Session

logger = logging.getLogger(__name__)

# A summary that is rebuilt, or far behind, starts from this many of the latest messages.
MOST_MESSAGES = 200
MODEL_MESSAGES = 40
# The model rewrites it once in so many messages. Those between are added by extraction.
MODEL_EVERY = 12
SUMMARY_TOKENS = 600
# More than either summariser reads of a message, so a credential is masked before it is cut.
MASKED_CHARS = 4000
# A new message may answer, or repeat a secret from, so many that are summarised already.
LOOK_BACK = 6


def summarise(session: Session) -> None:
    """Bring the summary up to date if it is due. Safe to run twice at once."""
    row, now = Session.objects.filter(pk=session.pk), timezone.now()
    lease = now + timedelta(seconds=settings.MODEL_TIMEOUT + 5 if learns_by_model() else 5)
    if not row.filter(summary_due_at__lte=now).update(summary_due_at=lease):
        return
    session.refresh_from_db(
        fields=["sealed_summary", "summary_through", "summary_epoch", "starts_after"]
    )
    if session.agent.create_session_summary and (messages := _unsummarised(session)):
        session.summary = _rolled(session, messages)
        # If something was forgotten or another worker finished meanwhile, this one is dropped.
        unchanged = row.filter(
            summary_epoch=session.summary_epoch, summary_through=session.summary_through
        )
        if not unchanged.update(
            sealed_summary=session.sealed_summary, summary_through=messages[-1].position
        ):
            row.update(summary_due_at=timezone.now())
    row.filter(summary_due_at=lease).update(summary_due_at=None)


def current_summary(session: Session) -> str:
    """Without a model, catching up is cheap enough not to wait for the worker."""
    if not session.agent.create_session_summary:
        return ""
    if session.summary_due_at and not learns_by_model():
        return _rolled(session, _unsummarised(session))
    return session.summary


def _unsummarised(session: Session) -> list[Message]:
    after = max(session.starts_after, session.summary_through)
    return _latest(session, MOST_MESSAGES, position__gt=after)


def _latest(session: Session, count: int, **positions: int) -> list[Message]:
    spoken = session.messages.filter(in_history=True, withheld=False, **positions)
    messages = list(spoken.defer("sealed_vector").order_by("-position")[:count])
    for message in messages:
        message.channel = session.channel
    return messages[::-1]


def _masked(session: Session, messages: list[Message]) -> list[tuple[str, str]]:
    """Each one's author and text."""
    before = _latest(session, LOOK_BACK, position__lt=messages[0].position) if messages else []
    texts = mask_conversation([message.content[:MASKED_CHARS] for message in before + messages])
    return [(m.author, text) for m, text in zip(messages, texts[len(before) :], strict=True)]


def _rolled(session: Session, messages: list[Message]) -> str:
    if learns_by_model() and _completes_a_stretch(session, messages):
        since = {"position__gt": session.starts_after, "position__lte": messages[-1].position}
        said = _masked(session, _latest(session, max(len(messages), MODEL_EVERY), **since))
        earlier, latest = said[:-MODEL_MESSAGES], said[-MODEL_MESSAGES:]
        material = {
            "summary": summarise_by_extraction(session.summary, earlier)
            if earlier
            else session.summary,
            "messages": [{"from": author, "text": cut_to(text, 300)} for author, text in latest],
        }
        try:
            asked = json.dumps(material, ensure_ascii=False)
            written = ask(session.agent, prompt("summarise"), asked)
            return cut_to(mask_credentials(written), SUMMARY_TOKENS)
        except ModelFailure as failure:
            logger.warning(
                "Session %s is summarised without the model: %s.", session.pk, failure.code
            )
    return summarise_by_extraction(session.summary, _masked(session, messages))


def _completes_a_stretch(session: Session, messages: list[Message]) -> bool:
    stretch = (session.starts_after + 1, messages[-1].position)
    spoken = session.messages.filter(in_history=True, withheld=False, position__range=stretch)
    return spoken.count() % MODEL_EVERY < len(messages)
