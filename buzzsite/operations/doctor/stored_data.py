"""Opens every data key and every sealed value, a batch at a time."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any
from uuid import UUID

from django.apps import apps
from django.db.models import Model

from buzzsite.operations.doctor.result import Finding, fault, ok
from memories.errors import Unreadable
from memories.models import Agent, Channel, Notebook
from memories.models.channel import ChannelRecord
from memories.models.every_row import every_row
from memories.models.memory import MemoryRecord
from memories.models.notebook import NotebookRecord
from memories.models.record import Keyed
from memories.sealing.cipher import DataKey
from memories.sealing.fields import sealed_attributes

MOST_NAMED = 20
KEY_PATHS: dict[type[Model], tuple[type[Keyed], str]] = {
    NotebookRecord: (Notebook, "notebook"),
    MemoryRecord: (Notebook, "memory__notebook"),
    ChannelRecord: (Channel, "channel"),
    Agent: (Agent, "id"),
    Channel: (Channel, "id"),
}
# Not yet embedded, dropped by housekeeping, of the other version of tombstone, or not imported.
MAY_BE_EMPTY = ("vector", "marks", "statements", "title")


def check_records() -> Iterator[Finding]:
    opened = damaged = 0
    named = []
    for name, opens in _attempts():
        opened += opens
        damaged += not opens
        if not opens and damaged <= MOST_NAMED:
            named.append(name)
    if not damaged:
        yield ok(f"All {opened} keys and sealed records open.")
        return
    yield fault(
        f"Of {opened + damaged} keys and sealed records, {damaged} cannot be opened: "
        f"{', '.join(named)}{' and more' if damaged > MOST_NAMED else ''}.",
        "Restore a backup from before the damage. Or find each by its id in /admin/, and delete "
        "or redact it, or what it belongs to.",
    )


def _attempts() -> Iterator[tuple[str, bool]]:
    key_of = lru_cache(maxsize=10_000)(_key_of)
    for model in apps.get_models():
        if issubclass(model, Keyed):
            for (pk,) in every_row(model._default_manager):
                yield f"the key of {model._meta.verbose_name} {pk}", _opens(key_of, model, pk)
        if attributes := sealed_attributes(model):
            holder, path = next(KEY_PATHS[base] for base in model.mro() if base in KEY_PATHS)
            columns = [attribute.column for attribute in attributes]
            for pk, holder_id, *values in every_row(model._default_manager, path, *columns):
                sealed = [
                    (attribute, pk, value)
                    for attribute, value in zip(attributes, values, strict=True)
                    if value or attribute.name not in MAY_BE_EMPTY
                ]
                yield f"{model._meta.verbose_name} {pk}", _opens(key_of, holder, holder_id, *sealed)


def _opens(key_of: Callable, holder: type[Keyed], holder_id: UUID, *sealed: Any) -> bool:
    try:
        if key := key_of(holder, holder_id):
            for attribute, pk, value in sealed:
                attribute.open(key, pk, value)
    except (Unreadable, TypeError):  # SQLite lets a column hold a value of any type.
        return False
    return True


def _key_of(holder: type[Keyed], pk: UUID) -> DataKey | None:
    """None if it has no key, or has been erased meanwhile."""
    row = holder._default_manager.filter(pk=pk).first()
    return row.data_key if row and row.master_id else None
