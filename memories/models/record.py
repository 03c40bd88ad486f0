"""What rows with sealed fields have in common."""

import os
import uuid
from collections.abc import Callable
from functools import cache, cached_property
from typing import ClassVar, Self, TypeVar

from django.db import models
from django.db.models import F
from django.utils import timezone

from memories.prepared import prepared, prepared_update
from memories.sealing.cipher import SECRET_BYTES, DataKey
from memories.sealing.master import keyring, master_key

H = TypeVar("H", bound="KeyHolder")


class Record(models.Model):
    # A ciphertext is bound to its row's id, so the id must exist before the insert.
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        # Never the text: the admin copies this into its log.
        return f"{self._meta.verbose_name} {self.id.hex[:8]}"


class Keyed(Record):
    """A row with a data key of its own. `master_id` is empty while it has none."""

    wrapped_key = models.BinaryField()
    master_id = models.CharField(max_length=16, editable=False)

    class Meta:
        abstract = True

    @cached_property
    def data_key(self) -> DataKey:
        return DataKey(self._secret())

    def make_key(self) -> None:
        self._wrap(os.urandom(SECRET_BYTES))

    def rewrap_key(self) -> None:
        self._wrap(self._secret())

    def _secret(self) -> bytes:
        return master_key(self.master_id).unwrap(bytes(self.wrapped_key), holder=self._holder())

    def _wrap(self, secret: bytes) -> None:
        current = keyring()[0]
        self.master_id = current.id
        self.wrapped_key = current.wrap(secret, holder=self._holder())

    def _holder(self) -> str:
        return f"{self._meta.label_lower}:{self.pk}"


class Unerased(models.Manager[H]):
    def get_queryset(self) -> models.QuerySet[H]:
        return super().get_queryset().filter(erased_at=None)


class KeyHolder(Keyed):
    """A notebook or a channel. Destroying its key makes everything in it unreadable."""

    # Counts changes to what is searchable, so that each process can tell if its index is current.
    revision = models.BigIntegerField(default=0, editable=False)
    # Its key is gone, and its row waits only for those that refer to it. See erasure/purging.py.
    erased_at = models.DateTimeField(null=True, blank=True, editable=False)

    objects: ClassVar[Unerased[Self]] = Unerased()
    with_erased: ClassVar[models.Manager[Self]] = models.Manager()

    class Meta:
        abstract = True

    def next_revision(self) -> int:
        if not self.advance():
            raise self.DoesNotExist
        return _revision_queries(type(self))[1](self.pk)[0]

    def advance(self) -> bool:
        """Claim a revision, unless it is gone. The row stays locked, so they commit in order."""
        return bool(_revision_queries(type(self))[0](self.pk))


@cache
def _revision_queries(
    model: type[KeyHolder],
) -> tuple[Callable[..., int], Callable[..., list[int]]]:
    rows = model._default_manager
    return (
        prepared_update(lambda pk: (rows.filter(pk=pk), {"revision": F("revision") + 1})),
        prepared(lambda pk: rows.filter(pk=pk).values_list("revision", flat=True)),
    )
