"""Learns from a notebook's waiting messages, oldest first.

A message's memories and the mark that it is done commit together, so a worker that is killed
loses nothing and repeats nothing.
"""

import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from functools import partial
from uuid import UUID

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from memories.access import SERVICE, Actor, Reach
from memories.actions.activity import log
from memories.actions.writes.locking import embedding_first, writing
from memories.errors import Conflict, Invalid, NotFound, Refusal, TooLarge
from memories.models import Notebook, Reason, Verb
from sessions_app.access import check_session
from sessions_app.learning import batches, queue
from sessions_app.learning.asking import Question, question_about
from sessions_app.learning.filing import file_learned
from sessions_app.learning.neighbours import warm_up
from sessions_app.learning.sources import Lessons, read_plainly
from sessions_app.llm.client import learns_by_model
from sessions_app.llm.failures import ModelFailure
from sessions_app.models import Learning, Message, Session

logger = logging.getLogger(__name__)

# By then a quarter of an hour has passed, and our own reader takes the message.
MODEL_ATTEMPTS = 9
MOST_CAUGHT_UP = 50


def learn_next(notebook: Notebook) -> bool:
    """One message or batch, so that notebooks can take turns. Return whether there was one."""
    due = queue.due().filter(notebook=notebook).select_related("channel").order_by("received_at")
    if (first := due.first()) is None:
        return False
    messages = [first]
    try:
        if not learns_by_model() or first.attempts >= MODEL_ATTEMPTS:
            _file(notebook, first, _without_the_model(notebook, first))
        elif not batches.put_off_for_more(notebook, first):
            question = question_about(batches.starting_with(notebook, first), notebook)
            messages = question.messages
            _ask_and_file(notebook, question)
    except ModelFailure as failure:
        _put_off(notebook, messages, failure.code, at_least=failure.retry_after)
    except NotFound:
        return False  # The notebook was erased meanwhile.
    except Exception as error:
        logger.exception("Learning from message %s failed.", first.pk)
        _put_off(notebook, messages, error.code if isinstance(error, Refusal) else "error")
    return True


def catch_up(notebook: Notebook, *, before: Message, since: Message | None = None) -> None:
    """Learn at once what was plainly said just before a command, which may well concern it.

    `since` is where an earlier call left off. Hold no lock.
    """
    if learns_by_model() and notebook.agent.learning_instructions:
        return
    earlier = queue.learnable().filter(notebook=notebook, received_at__lt=before.received_at)
    if since:
        earlier = earlier.filter(received_at__gte=since.received_at)
    latest = earlier.select_related("channel").order_by("-received_at")[:MOST_CAUGHT_UP]
    for message in reversed(latest):
        # A model may yet find more in it.
        _file(notebook, message, read_plainly(message), done=not learns_by_model())


def learn_plainly(notebook: Notebook, ids: Sequence[UUID]) -> None:
    """From those that still wait, before they are blanked. Hold no lock."""
    waiting = queue.learnable().filter(notebook=notebook, pk__in=ids).select_related("channel")
    for message in waiting.order_by("received_at"):
        _file(notebook, message, _without_the_model(notebook, message))


def request_learning(*, actor: Actor, notebook: Notebook, session: Session) -> None:
    """Release what was held for a request, and try again at once whatever failed."""
    check_session(actor, notebook, session)
    unlearned = session.messages.filter(notebook=notebook, learning__in=queue.UNLEARNED)
    idle = unlearned.exclude(learning=Learning.WAITING, failure="")
    idle.update(learning=Learning.WAITING, learn_after=timezone.now())
    batches.hurry(notebook)


def _without_the_model(notebook: Notebook, message: Message) -> Lessons:
    """Our own reader cannot follow `learning_instructions`, so a person has to."""
    lessons = read_plainly(message)
    if learns_by_model() and notebook.agent.learning_instructions:
        held = [
            (replace(c, doubt=c.doubt or Reason.REVIEW, faint=False), old)
            for c, old in lessons.candidates
        ]
        return replace(lessons, candidates=held)
    return lessons


def _ask_and_file(notebook: Notebook, question: Question) -> None:
    messages, asked_at = question.messages, timezone.now()
    if not batches.renew_lease(messages):
        return
    with ThreadPoolExecutor(1) as pool:
        answer = pool.submit(question.ask)
        while wait([answer], timeout=batches.LEASE.total_seconds() / 3).not_done:
            batches.renew_lease(messages)
    for message, lessons in zip(messages, answer.result(), strict=True):
        _file(notebook, message, lessons)
    if question.heard:
        batches.note_call(messages, asked_at)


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
        for candidate, nominee in lessons.candidates:
            if nominee and not notebook.memories.filter(pk=nominee[0].pk).exists():
                continue  # It was forgotten while the model worked, and stays so.
            try:
                with transaction.atomic():
                    file_learned(SERVICE, reach, message, candidate, nominee)
            except (Invalid, TooLarge, Conflict, NotFound) as refusal:
                rejected.append(refusal.code)
        for code in rejected:
            log(SERVICE, Verb.REJECTED, agent=notebook.agent, subject=message.pk, code=code)
        if done:
            row.update(learning=Learning.DONE, learn_after=None, failure="")


@transaction.atomic
def _put_off(
    notebook: Notebook, messages: Sequence[Message], code: str, *, at_least: float = 0
) -> None:
    first = messages[0]
    queue.waiting().filter(pk__in=[message.pk for message in messages]).update(
        attempts=F("attempts") + 1,
        failure=code,
        learn_after=queue.retry_at(first.attempts + 1, at_least=at_least),
    )
    # The same failure again is no news, and would drown the rest of the log.
    if code != first.failure:
        log(SERVICE, Verb.FAILED, agent=notebook.agent, subject=first.pk, code=code)
