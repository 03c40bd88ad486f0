"""Erases channels and notebooks, however much they hold.

One short transaction destroys their keys and marks them, which hides them from every query and
frees their names. Their rows, by then unreadable, are deleted in batches by purging.py.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import CharField, Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Cast
from django.utils import timezone

from memories.actions.erase import erase
from memories.actions.erasure.purging import purge_in_batches
from memories.actions.writes.locking import lock_accounts, lock_channels
from memories.actions.writes.queueing import queue_on_commit
from memories.models import Account, Agent, Channel, Memory, Notebook, State
from memories.signals import erasing_channels

# An erasure of up to this many rows is finished at once. The worker takes over a larger one.
ROWS_AT_ONCE = 1000
# What a batch costs however small it is, in rows.
BATCH_COST = 20


@dataclass(frozen=True)
class Erasure:
    at: datetime = field(default_factory=timezone.now)

    def take_channels(self, channels: QuerySet[Channel]) -> None:
        """Their memories go with them, in every notebook. They never turn global."""
        erasing_channels.send(Channel, ids=lock_channels(channels))
        channels.update(name=Cast("pk", CharField()), **self._mark())

    def take_notebooks(self, agent: Agent, notebooks: QuerySet[Notebook]) -> None:
        """With the agent's DMs, and the end users' rooms in which no other agent works."""
        accounts = Account.objects.filter(pk__in=notebooks.values("account"))
        lock_accounts(accounts)
        others = Channel.agents.through.objects.filter(channel=OuterRef("pk")).exclude(agent=agent)
        private = Q(dm_agent=agent) | (~Q(account__user_id="") & ~Exists(others))
        self.take_channels(Channel.objects.filter(private, account__in=accounts, agents=agent))
        notebooks.update(**self._mark())

    def _mark(self) -> dict[str, Any]:
        return {"erased_at": self.at, "wrapped_key": b"", "master_id": ""}


@contextmanager
def destroying() -> Iterator[Erasure]:
    with transaction.atomic():
        yield (erasure := Erasure())
        _free_the_living(erasure.at)
        spent = 0
        for size in purge_in_batches(erasure.at):
            if (spent := spent + size + BATCH_COST) > ROWS_AT_ONCE:
                queue_on_commit("memories.tasks.purge_erased")
                break


def _free_the_living(at: datetime) -> None:
    """What is erased must not show in a notebook that stays, nor count towards anybody's cap."""
    erase(Memory.objects.filter(channel__erased_at=at, notebook__erased_at=None))
    has_another = Exists(Notebook.objects.filter(account=OuterRef("account")))
    counted = Notebook.with_erased.filter(has_another | Q(agent__retired_at=None), erased_at=at)
    Memory.objects.filter(notebook__in=counted, state__in=[State.ACTIVE, State.PENDING]).update(
        state=State.ARCHIVED, replaces=None
    )
