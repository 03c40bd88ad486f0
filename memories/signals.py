"""How erasure reaches conversations, which live in an app that this one must not import.

They are received in sessions_app/actions/, by forgetting/ and erasing.py.
"""

from django.dispatch import Signal

# Before any row is deleted, with: actor, notebook, memory_ids, source_ids, tombstones, redact.
forgetting = Signal()

# Inside the erasing transaction, with: row (an end user's notebook, or an owner). Their words must
# leave the rooms that stay.
erasing_person = Signal()

# Inside the erasing transaction, before their keys are destroyed, with: ids.
erasing_channels = Signal()

# Before a marked channel, notebook or owner is deleted, with: row. A receiver returns `Batches`.
purging = Signal()
