"""Fills new channels out of sight, in short transactions, and then shows them all at once.

A staged channel is marked as erased at a moment that is still to come. So every query passes it
over, as it does any erased one, and if this process dies, purging.py deletes it once that moment
has passed. The moment is put off for as long as the work goes on.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from uuid import UUID

from django.db import DatabaseError, IntegrityError, connection, transaction
from django.db.models import Model, QuerySet
from django.utils import timezone

from memories.actions.writes.inserting import insert_prepared, prepare_by_model
from memories.actions.writes.queueing import queue_on_commit
from memories.errors import Conflict
from memories.limits import MIB
from memories.models import Agent, Channel

LEASE = timedelta(minutes=10)
# A batch holds SQLite's lock for some tens of milliseconds, and takes longer than that to make.
ROWS, BYTES = 500, 2 * MIB


class Stage:
    def __init__(self, agent: Agent) -> None:
        self._agent, self._until = agent, timezone.now() + LEASE
        self._names: dict[UUID, str] = {}
        self._rows: list[Model] = []
        self._bytes = 0

    def add(self, row: Model, size: int = 0) -> None:
        """A channel, or a row that belongs to one that was added before."""
        self._rows.append(row)
        self._bytes += size
        if len(self._rows) >= ROWS or self._bytes >= BYTES:
            self.flush()

    def flush(self) -> None:
        self.renew()
        rows = [self._hidden(row) if isinstance(row, Channel) else row for row in self._rows]
        self._rows, self._bytes = [], 0
        if not (prepared := prepare_by_model(rows)):
            return
        try:
            with transaction.atomic():
                for model, values in prepared.items():
                    insert_prepared(model, values)
        except IntegrityError:
            raise Conflict("Nothing was imported: its notebook was erased meanwhile.") from None

    def reveal(self) -> None:
        """Call it after a last `flush`, in the transaction that makes the import happen."""
        if not self._names:
            return
        self._check(self._staged().update(erased_at=None))
        to_database = Channel._meta.pk.get_db_prep_save
        agent = to_database(self._agent.pk, connection)
        names = [(name, to_database(pk, connection)) for pk, name in self._names.items()]
        channels, members = Channel._meta.db_table, Channel.agents.through._meta.db_table
        try:
            with connection.cursor() as cursor:
                cursor.executemany(f"UPDATE {channels} SET name = %s WHERE id = %s", names)
                cursor.executemany(
                    f"INSERT INTO {members} (channel_id, agent_id) VALUES (%s, %s)",
                    [(pk, agent) for _, pk in names],
                )
        except IntegrityError:
            message = "Nothing was imported: one of its channels was made meanwhile. Try again."
            raise Conflict(message) from None

    def discard(self) -> None:
        if self._names:
            self._staged().update(erased_at=timezone.now(), wrapped_key=b"", master_id="")
            queue_on_commit("memories.tasks.purge_erased")

    def _hidden(self, channel: Channel) -> Channel:
        """A copy, since its messages would read as redacted, and without its name, kept free."""
        self._names[channel.pk] = channel.name
        fields = {f.attname: getattr(channel, f.attname) for f in Channel._meta.concrete_fields}
        return Channel(**fields | {"name": str(channel.pk), "erased_at": self._until})

    def _staged(self) -> QuerySet[Channel]:
        ours = Channel.with_erased.filter(erased_at=self._until, erased_at__gt=timezone.now())
        return ours.filter(account__owner=self._agent.owner_id)

    def renew(self) -> None:
        if (until := timezone.now() + LEASE) - self._until > LEASE / 5:
            count = self._staged().update(erased_at=until)
            self._until = until
            self._check(count)

    def _check(self, count: int) -> None:
        if count != len(self._names):
            raise Conflict("Nothing was imported: it stood still for too long. Try again.")


@contextmanager
def staging(agent: Agent) -> Iterator[Stage]:
    stage = Stage(agent)
    try:
        yield stage
    except BaseException:
        with suppress(DatabaseError):  # Then the lease runs out.
            stage.discard()
        raise
