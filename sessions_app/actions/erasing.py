"""Takes an erased notebook's messages out of the channels that outlive it."""

from typing import Any

from django.dispatch import receiver

from memories.actions.locking import lock_channels
from memories.models import Channel, Notebook
from memories.signals import erasing_notebook
from sessions_app.actions.withhold import withhold
from sessions_app.models import Role


@receiver(erasing_notebook)
def drop_notebooks_messages(*, notebook: Notebook, redact: bool, **signal: Any) -> None:
    lock_channels(Channel.objects.filter(pk__in=notebook.messages.values("channel")))
    notebook.messages.filter(in_history=False).delete()
    # Its other channels are about to be deleted whole.
    staying = notebook.messages.filter(channel__dm_agent=None).prefetch_related("channel")
    if redact:
        theirs = staying.filter(by_person=True)
        withhold(theirs, redact=True)
        theirs.update(speaker="", turn_of="")
    else:
        for message in staying.filter(role=Role.ASSISTANT).iterator(chunk_size=500):
            if message.details:
                message.details = {}
                message.save(update_fields=["sealed_details"])
    if not notebook.user_id:  # The agent itself is retiring.
        notebook.agent.sessions.all().delete()
