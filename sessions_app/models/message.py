from datetime import datetime
from typing import Any

from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from memories.models import Account, Agent, Memory, Notebook
from memories.models.channel import Channel, ChannelRecord
from memories.sealing.fields import SealedVector
from sessions_app.models.said import REDACTED, SaidJSON, SaidText
from sessions_app.models.session import Session


class Role(models.TextChoices):
    USER = "user"
    ASSISTANT = "assistant"
    TOOL = "tool"
    SYSTEM = "system"


class Learning(models.TextChoices):
    NONE = "none", "Nothing to learn from"
    HELD = "held", "Waits for a request to learn"
    LATER = "later", "Imported, and waits behind new messages"
    WAITING = "waiting", "Waits for the worker"
    DONE = "done", "Learned from"


class Hush(models.TextChoices):
    NEXT = "next", "Its speaker's next message"
    CHAT = "chat", "All that its speaker says in the session"


class Message(ChannelRecord):
    """One message of a session. `created_at` is when it was said, as its sender tells it."""

    channel = models.ForeignKey(Channel, models.CASCADE, related_name="messages", db_index=False)
    position = models.BigIntegerField(help_text="Its order in the channel.")
    # A channel's history outlives the agent and the notebook that it came in through.
    session = models.ForeignKey(
        Session, models.SET_NULL, null=True, related_name="messages", db_index=False
    )
    notebook = models.ForeignKey(
        Notebook, models.SET_NULL, null=True, related_name="messages", db_index=False
    )
    agent = models.ForeignKey(Agent, models.SET_NULL, null=True, related_name="+")

    role = models.CharField(max_length=16, choices=Role)
    speaker = models.CharField(max_length=255, blank=True)
    turn_of = models.CharField(
        max_length=255, blank=True, help_text="The speaker whose turn it belongs to, if known."
    )
    by_person = models.BooleanField(default=False, help_text="The turn is its notebook's person's.")
    thread = models.CharField(max_length=500, blank=True)
    run = models.BigIntegerField(help_text="The position of the user message that began its run.")
    in_history = models.BooleanField(default=False, help_text="Every member can see it.")
    overheard = models.BooleanField(
        default=False, help_text="Other people were in the room when it arrived."
    )
    received_at = models.DateTimeField(default=timezone.now)
    utc_offset = models.SmallIntegerField(
        null=True, blank=True, help_text="Of its sender's clock, in minutes, if they gave one."
    )
    first_seen_at = models.DateTimeField(
        null=True, blank=True, help_text="When an earlier copy came, if it was dated in the future."
    )

    # Keyed digests. The first two find a resent chat: see chat/v1/finding_chat.py.
    words_mark = models.CharField(max_length=32, null=True, editable=False)  # noqa: DJ001
    chain_mark = models.CharField(max_length=32, null=True, editable=False)  # noqa: DJ001
    # The names that user messages have had here, up to this one: see actions/names.py.
    names = models.CharField(max_length=32, default="", editable=False)

    sealed_content = models.BinaryField()
    content = SaidText()
    # Any of `name`, `tool_calls` and `tool_call_id`, as OpenAI's messages have them.
    sealed_details = models.BinaryField()
    details = SaidJSON()
    # Those of its passages, end to end. See sessions_app/recall/cut_passages.py.
    sealed_vector = models.BinaryField(default=b"")
    vector = SealedVector()
    vector_model = models.CharField(max_length=255, blank=True)
    holds_credential = models.BooleanField(
        null=True, editable=False, help_text="Unknown until the worker has looked."
    )
    changed = models.BigIntegerField(default=0, help_text="The channel's revision at the time.")

    trace = models.ForeignKey(
        "Trace", models.SET_NULL, null=True, blank=True, related_name="replies"
    )
    recalled = models.ManyToManyField(
        Memory, blank=True, related_name="recall_results", help_text="The memories it quotes."
    )
    withheld = models.BooleanField(
        default=False, help_text="It tells of something forgotten, so no agent is shown it."
    )
    abandoned = models.BooleanField(
        default=False, help_text="It is withheld because its client dropped it, as by an edit."
    )
    redacted = models.BooleanField(default=False)
    off_record = models.BooleanField(
        default=False, help_text="A turn that is withheld from all but its own answer."
    )
    hushes = models.CharField(
        max_length=8, choices=Hush, blank=True, help_text="What it still keeps off the record."
    )
    asked = models.JSONField(
        null=True,
        blank=True,
        editable=False,
        help_text="The choices that its reply offered, by id.",
    )

    imported = models.BooleanField(default=False, help_text="What it teaches awaits review.")
    learning = models.CharField(max_length=16, choices=Learning, default=Learning.NONE)
    # Doubles as a lease: a worker moves it ahead while it works, and again after a failure.
    learn_after = models.DateTimeField(null=True, blank=True)
    attempts = models.PositiveIntegerField(default=0)
    failure = models.SlugField(blank=True, db_index=False, help_text="Why the last attempt failed.")
    # Set while its command has yet to be carried out. From then on, the worker takes it over.
    command_due_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["channel", "position"], name="one_message")]
        indexes = [
            models.Index(fields=["session", "position"]),
            models.Index(fields=["session", "run"]),
            models.Index(fields=["channel", "changed"]),
            models.Index(fields=["channel", "thread", "position"]),
            models.Index(fields=["notebook", "received_at"]),
            *(
                models.Index(
                    fields=[mark, "received_at"],
                    condition=Q(**{f"{mark}__isnull": False}),
                    name=f"turns_by_{mark}",
                )
                for mark in ("words_mark", "chain_mark")
            ),
            models.Index(fields=["channel"], condition=Q(off_record=True), name="off_the_record"),
            models.Index(fields=["learning", "notebook", "received_at"]),
            models.Index(
                fields=["notebook", "created_at"],
                condition=Q(created_at__gt=F("received_at")),
                name="dated_ahead",
            ),
            models.Index(
                fields=["vector_model"],
                condition=Q(in_history=True, withheld=False),
                name="searchable_messages",
            ),
            models.Index(
                fields=["holds_credential"],
                condition=Q(in_history=True, withheld=False, holds_credential=None),
                name="unchecked_messages",
            ),
            models.Index(
                fields=["notebook", "received_at"],
                condition=Q(command_due_at__isnull=False),
                name="waiting_commands",
            ),
        ]

    @property
    def sent_at(self) -> datetime:
        """When it was said. A clock that runs ahead must not place it after a later forgetting."""
        return min(self.created_at, self.first_seen_at or self.received_at)

    @property
    def local_time(self) -> datetime:
        """When it was said, on its sender's clock, or else on the server's."""
        zone = timezone.get_fixed_timezone(self.utc_offset) if self.utc_offset else None
        return timezone.localtime(self.sent_at, zone)

    @property
    def may_be_answered(self) -> bool:
        return not self.withheld or (self.off_record and not self.redacted)

    @property
    def author(self) -> str:
        return self.speaker or self.role

    @property
    def tool_details(self) -> dict[str, Any]:
        """Without what a framework's adapter keeps there for itself."""
        return {name: value for name, value in self.details.items() if name != "extra"}

    def redact(self) -> None:
        """Blank it, without saving. Its place in the conversation stays."""
        self.content, self.details = REDACTED, {}
        self.sealed_vector, self.vector_model = b"", ""
        self.redacted = self.withheld = True
        if self.learning in (Learning.HELD, Learning.LATER, Learning.WAITING):
            self.learning = Learning.NONE


class Participant(models.Model):
    """Somebody who has spoken in a channel, or an end user who has a session there."""

    channel = models.ForeignKey(Channel, models.CASCADE, related_name="participants")
    speaker = models.CharField(max_length=255)
    account = models.ForeignKey(
        Account,
        models.CASCADE,
        null=True,
        blank=True,
        related_name="+",
        help_text="Set once they have spoken as a notebook's person.",
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["channel", "speaker"], name="one_participant")
        ]

    def __str__(self) -> str:
        return self.speaker
