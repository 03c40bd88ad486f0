"""Spaces out a notebook's calls to the model, so that one call reads several messages.

The first message after a pause goes at once. Those that follow wait for the end of its interval,
which its row holds in `learn_after` once it is done.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import takewhile

from django.conf import settings
from django.db.models import Max, QuerySet
from django.utils import timezone

from memories.models import Notebook
from sessions_app.learning import queue
from sessions_app.models import Learning, Message

# Renewed while the model works, so it bounds only the wait after a worker dies.
LEASE = timedelta(seconds=10)
MOST_MESSAGES = 20


def put_off_for_more(notebook: Notebook, first: Message) -> bool:
    """What was already waiting at the last call is a backlog, and is not put off."""
    until = _resting(notebook).aggregate(end=Max("learn_after"))["end"]
    if until is None or first.received_at <= until - _interval():
        return False
    fresh = queue.due().filter(notebook=notebook, received_at__gte=first.received_at)
    Message.objects.filter(pk__in=fresh.values("pk")).update(learn_after=until)
    return True


def starting_with(notebook: Notebook, first: Message) -> list[Message]:
    """It and those that follow in its channel, whose memories are the ones that the model sees."""
    due = queue.due().filter(notebook=notebook, received_at__gte=first.received_at)
    following = due.exclude(pk=first.pk).select_related("channel").order_by("received_at")
    return [first, *takewhile(lambda m: m.channel == first.channel, following[: MOST_MESSAGES - 1])]


def renew_lease(messages: Sequence[Message]) -> bool:
    """False if another worker has them."""
    first, until = messages[0], timezone.now() + LEASE
    held = queue.waiting().filter(pk=first.pk, learn_after=first.learn_after)
    if not held.update(learn_after=until):
        return False
    first.learn_after = until
    queue.waiting().filter(pk__in=[message.pk for message in messages]).update(learn_after=until)
    return True


def note_call(messages: Sequence[Message], at: datetime) -> None:
    done = Message.objects.filter(pk=messages[-1].pk, learning=Learning.DONE)
    done.update(learn_after=at + _interval())


def hurry(notebook: Notebook) -> None:
    ends = list(_resting(notebook).values_list("learn_after", flat=True))
    _resting(notebook).update(learn_after=None)
    put_off = queue.waiting().filter(notebook=notebook, learn_after__in=ends)
    put_off.update(learn_after=timezone.now())


def _resting(notebook: Notebook) -> QuerySet[Message]:
    # The bound on `received_at` keeps the search to the end of an index.
    now = timezone.now()
    done = notebook.messages.filter(learning=Learning.DONE, received_at__gt=now - 5 * _interval())
    return done.filter(learn_after__gt=now)


def _interval() -> timedelta:
    return timedelta(seconds=settings.LEARN_INTERVAL)
