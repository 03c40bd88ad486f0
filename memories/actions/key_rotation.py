"""Wraps every data key with the current master key. The records themselves do not change.

Each row names the master key that wraps it, so the work can stop anywhere, and a server that has
both keys reads on throughout.
"""

from dataclasses import dataclass, field

from memories.errors import Unreadable
from memories.models import Agent, Channel, Notebook
from memories.models.record import Keyed
from memories.sealing.master import keyring

BATCH = 500


@dataclass
class Rewrapped:
    count: int = 0
    damaged: list[str] = field(default_factory=list)


def rewrap_keys() -> Rewrapped:
    rewrapped = Rewrapped()
    for model in (Notebook, Channel, Agent):
        waiting = model.objects.exclude(master_id__in=["", keyring()[0].id]).order_by("pk")
        batch = list(waiting[:BATCH])
        while batch:
            # A transaction for each, as one that held several rows could deadlock with a writer.
            for holder in batch:
                _rewrap(holder, rewrapped)
            batch = list(waiting.filter(pk__gt=batch[-1].pk)[:BATCH])
    return rewrapped


def _rewrap(holder: Keyed, rewrapped: Rewrapped) -> None:
    try:
        holder.rewrap_key()
    except Unreadable as error:
        rewrapped.damaged.append(error.message)
        return
    # Not save(): its key may have been destroyed, or the row changed, since it was read.
    row = type(holder)._default_manager.filter(pk=holder.pk).exclude(master_id="")
    rewrapped.count += row.update(wrapped_key=holder.wrapped_key, master_id=holder.master_id)
