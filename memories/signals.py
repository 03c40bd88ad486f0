"""How erasure reaches conversations, which live in an app that this one must not import.

Each is sent inside the erasing transaction, before any row is deleted. They are received in
sessions_app/actions/withhold.py.
"""

from django.dispatch import Signal

# With: actor, notebook, memory_ids, source_ids, texts, redact.
forgetting = Signal()

# With: notebook, redact (whether its person's words must leave shared rooms too).
erasing_notebook = Signal()
