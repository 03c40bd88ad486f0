from django.db import models

from memories.models.record import Record
from sessions_app.models.message import Message


class Handle(Record):
    """The model server's id for a response or a part of one, by which a client may refer to it.

    That server knows all callers by one key, so only this row says whose the response is.
    `created_at` is when its request arrived.
    """

    message = models.ForeignKey(
        Message, models.CASCADE, related_name="handles", help_text="The reply, or else its turn."
    )
    digest = models.CharField(max_length=32, db_index=True, help_text="Keyed by the notebook.")
    since = models.BigIntegerField(help_text="The first position that the server keeps with it.")
