"""Learns from a notebook's waiting messages, oldest first.

A message's memories and the mark that it is done commit together, so a worker that is killed
loses nothing and repeats nothing.
"""

import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from datetime import timedelta
from functools import partial
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from memories.access import SERVICE, Actor, Reach
from memories.actions.activity import log
from memories.actions.locking import embedding_first, writing
from memories.errors import Conflict, Invalid, NotFound, Refusal, TooLarge
from memories.models import Notebook, Verb
from sessions_app.access import check_session
from sessions_app.learning import queue
from sessions_app.learning.filing import file_learned
from sessions_app.learning.neighbours import warm_up
from sessions_app.learning.sources import Lessons, Question, question_about, read_plainly
from sessions_app.llm.client import has_model
from sessions_app.llm.failures import ModelFailure
from sessions_app.models import Learning, Message, Session

logger = logging.getLogger(__name__)

# Renewed while the model works, so it bounds only the wait after a worker dies.
LEASE = timedelta(seconds=10)
# By then a quarter of an hour has passed, and our own reader takes the message.
MODEL_ATTEMPTS = 9
MOST_CAUGHT_UP = 50


def learn_next(notebook: Notebook) -> bool:
    """One message, so that notebooks can take turns. Return whether there was one."""
    due = queue.due().filter(notebook=notebook).select_related("channel").order_by("received_at")
    if (message := due.first()) is None:
        return False
    try:
        _learn(notebook, message)
    except ModelFailure as failure:
        _put_off(notebook, message, failure.code, at_least=failure.retry_after)
    except NotFound:
        return False  # The notebook was erased meanwhile.
    except Exception as error:
        logger.exception("Learning from message %s failed.", message.pk)
        _put_off(notebook, message, error.code if isinstance(error, Refusal) else "error")
    return True


def catch_up(notebook: Notebook, *, before: Message, since: Message | None = None) -> None:
    """Learn at once what was plainly said just before a command, which may well concern it.

    `since` is where an earlier call left off. Hold no lock.
    """
    earlier = queue.learnable().filter(notebook=notebook, received_at__lt=before.received_at)
    if since:
        earlier = earlier.filter(received_at__gte=since.received_at)
    latest = earlier.select_related("channel").order_by("-received_at")[:MOST_CAUGHT_UP]
    for message in reversed(latest):
        # A model may yet find more in it.
        _file(notebook, message, read_plainly(message), done=not has_model())


def learn_plainly(notebook: Notebook, ids: Sequence[UUID]) -> None:
    """From those that still wait, before they are blanked. Hold no lock."""
    waiting = queue.learnable().filter(notebook=notebook, pk__in=ids).select_related("channel")
    for message in waiting.order_by("received_at"):
        _file(notebook, message, read_plainly(message))


def request_learning(*, actor: Actor, notebook: Notebook, session: Session) -> None:
    """Release what was held for a request, and try again at once whatever failed."""
    check_session(actor, notebook, session)
    unlearned = session.messages.filter(notebook=notebook, learning__in=queue.UNLEARNED)
    idle = unlearned.exclude(learning=Learning.WAITING, failure="")
    idle.update(learning=Learning.WAITING, learn_after=timezone.now())


def _learn(notebook: Notebook, message: Message) -> None:
    by_model = has_model() and message.attempts < MODEL_ATTEMPTS
    if by_model and (question := question_about(message, Reach(notebook, message.channel))):
        if _renew_lease(message):
            _file(notebook, message, _ask_under_lease(question, message))
    else:
        _file(notebook, message, read_plainly(message))


def _ask_under_lease(question: Question, message: Message) -> Lessons:
    with ThreadPoolExecutor(1) as pool:
        answer = pool.submit(question.ask)
        while wait([answer], timeout=LEASE.total_seconds() / 3).not_done:
            _renew_lease(message)
        return answer.result()


def _renew_lease(message: Message) -> bool:
    """False if another worker has it."""
    held = queue.waiting().filter(pk=message.pk, learn_after=message.learn_after)
    message.learn_after = timezone.now() + LEASE
    return bool(held.update(learn_after=message.learn_after))


def _file(notebook: Notebook, message: Message, lessons: Lessons, *, done: bool = True) -> None:
    texts = [candidate.text for candidate, _ in lessons.candidates]
    if texts:
        warm_up(notebook)
    embedding_first(partial(_write, notebook, message, lessons, done=done), notebook, texts=texts)


def _write(notebook: Notebook, message: Message, lessons: Lessons, *, done: bool) -> None:
    with writing(SERVICE, notebook):
        # Another worker may have finished it, or its owner redacted it, while it was being read.
        row = queue.waiting().filter(pk=message.pk)
        if not row.exists():
            return
        rejected, reach = list(lessons.rejected), Reach(notebook, message.channel)
        for candidate, replacing in lessons.candidates:
            if replacing and not notebook.memories.filter(pk=replacing.pk).exists():
                continue  # It was forgotten while the model worked, and stays so.
            try:
                with transaction.atomic():
                    file_learned(SERVICE, reach, message, candidate, replacing)
            except (Invalid, TooLarge, Conflict, NotFound) as refusal:
                rejected.append(refusal.code)
        for code in rejected:
            log(SERVICE, Verb.REJECTED, agent=notebook.agent, subject=message.pk, code=code)
        if done:
            row.update(learning=Learning.DONE, learn_after=None, failure="")


def _put_off(notebook: Notebook, message: Message, code: str, *, at_least: float = 0) -> None:
    attempts = message.attempts + 1
    with transaction.atomic():
        queue.waiting().filter(pk=message.pk).update(
            attempts=attempts, failure=code, learn_after=queue.retry_at(attempts, at_least=at_least)
        )
        # The same failure again is no news, and would drown the rest of the log.
        if code != message.failure:
            log(SERVICE, Verb.FAILED, agent=notebook.agent, subject=message.pk, code=code)
