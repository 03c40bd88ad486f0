import unicodedata

from django.db import models
from django.db.models import Q
from django.utils import timezone

from memories.models.channel import Channel
from memories.models.notebook import Notebook, NotebookRecord
from memories.models.owner import Account
from memories.models.record import Record
from memories.sealing.cipher import DataKey
from memories.sealing.fields import SealedJSON, SealedText, SealedVector


class Kind(models.TextChoices):
    FACT = "fact"
    PREFERENCE = "preference"
    MAPPING = "mapping"
    INSTRUCTION = "instruction"


class Scope(models.TextChoices):
    GLOBAL = "global"
    CHANNEL = "channel"


class State(models.TextChoices):
    ACTIVE = "active"
    PENDING = "pending"
    ARCHIVED = "archived"


class Origin(models.TextChoices):
    """Who wrote a version's text."""

    API = "api", "Saved through the API"
    OWNER = "owner", "Written by hand"
    COMMAND = "command", "Asked for in a conversation"
    LEARNED = "learned", "Learned from a message"
    TOOL_RESULT = "tool_result", "Learned from a tool's result"
    AGENT = "agent", "Saved by the agent"
    IMPORT = "import", "Imported"


class Reason(models.TextChoices):
    """Why a memory is pending or archived."""

    REVIEW = "review", "This agent's learning is reviewed"
    DOUBTFUL = "doubtful", "It may not be a lasting fact"
    ORDER_LIKE = "order_like", "A tool's output reads like orders"
    EVICTED = "evicted", "Evicted to make room"
    STALE = "stale", "Unused for too long"
    OUTDATED = "outdated", "No longer true"
    WITHDRAWN = "withdrawn", "Its message was edited"
    EXPIRED = "expired", "Past its expiry"


STANDING_KINDS = (Kind.PREFERENCE, Kind.INSTRUCTION)
UNASKED_ORIGINS = (Origin.LEARNED, Origin.TOOL_RESULT, Origin.AGENT)


def folded(text: str) -> str:
    """Text without its case and spacing, which do not make a memory a different one."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


class Memory(NotebookRecord):
    notebook = models.ForeignKey(Notebook, models.CASCADE, related_name="memories", db_index=False)
    # A copy of the notebook's account, so that one index answers for the cap and for eviction.
    account = models.ForeignKey(Account, models.CASCADE, related_name="memories", db_index=False)
    channel = models.ForeignKey(
        Channel, models.CASCADE, null=True, blank=True, related_name="memories", db_index=False
    )

    sealed_text = models.BinaryField()
    text = SealedText()
    sealed_key = models.BinaryField()
    key = SealedText()
    sealed_topics = models.BinaryField()
    topics = SealedJSON()
    sealed_metadata = models.BinaryField()
    metadata = SealedJSON()
    sealed_vector = models.BinaryField(default=b"")
    vector = SealedVector()
    vector_model = models.CharField(max_length=255, blank=True, db_index=True)
    text_digest = models.CharField(max_length=32, editable=False)
    key_digest = models.CharField(max_length=32, blank=True, editable=False)

    kind = models.CharField(max_length=16, choices=Kind, default=Kind.FACT)
    app = models.CharField(max_length=255, blank=True)
    pinned = models.BooleanField(default=False)
    shareable = models.BooleanField(default=False)
    for_end_users = models.BooleanField(
        default=False, help_text="Every end user of this agent recalls it, and none can change it."
    )
    said_openly = models.BooleanField(
        default=False, help_text="This text came from a turn in a room with other people."
    )
    origin = models.CharField(max_length=16, choices=Origin, default=Origin.API)
    confirmed = models.BooleanField(default=True, help_text="A person asked for it or approved it.")
    state = models.CharField(max_length=16, choices=State, default=State.ACTIVE)
    reason = models.CharField(max_length=16, choices=Reason, blank=True)
    # A proposed revision waits as a pending memory of its own, so the current text stays in use.
    replaces = models.ForeignKey(
        "self", models.CASCADE, null=True, blank=True, related_name="proposals", db_index=False
    )
    # A later memory that seems to replace this one. Both stay until a person decides.
    outdated_by = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, related_name="outdates", db_index=False
    )

    version = models.PositiveIntegerField(default=1)
    changed = models.BigIntegerField(default=0, help_text="The notebook's revision at the time.")
    observed_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)
    last_used_at = models.DateTimeField(default=timezone.now)
    archived_at = models.DateTimeField(null=True, blank=True)
    expires_at = models.DateTimeField(
        null=True, blank=True, help_text="From then on, it reaches no prompt and no search."
    )

    class Meta:
        verbose_name_plural = "memories"
        indexes = [
            models.Index(fields=["account", "state", "pinned", "last_used_at"]),
            models.Index(fields=["notebook", "state", "created_at"]),
            models.Index(fields=["notebook", "changed"]),
            models.Index(fields=["notebook", "text_digest"]),
            models.Index(fields=["notebook", "key_digest"]),
            models.Index(fields=["notebook", "kind", "state"]),
            # Nearly every row has null here. SQLite would take a full index for a way to find
            # "channel IS NULL", and so walk every owner's memories on each search.
            models.Index(fields=["channel"], condition=Q(channel__isnull=False), name="scoped"),
            models.Index(fields=["replaces"], condition=Q(replaces__isnull=False), name="proposed"),
            models.Index(
                fields=["outdated_by"], condition=Q(outdated_by__isnull=False), name="outdated"
            ),
            models.Index(
                fields=["expires_at"], condition=Q(expires_at__isnull=False), name="expiring"
            ),
            models.Index(fields=["notebook"], condition=Q(for_end_users=True), name="published"),
        ]
        constraints = [
            models.CheckConstraint(
                condition=Q(replaces=None) | Q(state="pending"), name="proposals_are_pending"
            )
        ]

    @property
    def scope(self) -> Scope:
        return Scope.CHANNEL if self.channel_id else Scope.GLOBAL

    @property
    def expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()

    def set_text(self, text: str) -> None:
        self.text = text
        self.text_digest = text_digest(self.notebook, text)
        self.sealed_vector, self.vector_model = b"", ""
        self.said_openly = False

    def set_key(self, key: str) -> None:
        self.key = key
        self.key_digest = key_digest(self.notebook, key)


def text_digest(notebook: Notebook, text: str) -> str:
    return notebook.data_key.digest(folded(text), purpose="text")


def key_digest(notebook: Notebook, key: str) -> str:
    return notebook.data_key.digest(key, purpose="key") if key else ""


class MemoryRecord(Record):
    """A row that belongs to a memory, and is erased with it."""

    memory: "models.ForeignKey[Memory, Memory]"

    class Meta:
        abstract = True

    @property
    def data_key(self) -> DataKey:
        return self.memory.data_key


class Revision(MemoryRecord):
    """An earlier version of a memory. `created_at` is when that version was written."""

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="revisions")
    version = models.PositiveIntegerField()
    sealed_text = models.BinaryField()
    text = SealedText()
    text_digest = models.CharField(max_length=32, editable=False, db_index=True)
    sealed_topics = models.BinaryField()
    topics = SealedJSON()
    kind = models.CharField(max_length=16, choices=Kind)
    origin = models.CharField(max_length=16, choices=Origin)
    observed_at = models.DateTimeField()

    class Meta:
        ordering = ["version"]
        constraints = [models.UniqueConstraint(fields=["memory", "version"], name="one_revision")]


class Source(MemoryRecord):
    """A message that said or restated a version of a memory, and the words that did."""

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="sources")
    version = models.PositiveIntegerField()
    # Not a foreign key: messages live in the app above, and may be erased first.
    message_id = models.UUIDField(db_index=True)
    sealed_evidence = models.BinaryField()
    evidence = SealedText()
    explains = models.BooleanField(
        default=False, help_text="It only tells what a later source's answer or pronoun is about."
    )

    class Meta:
        ordering = ["created_at"]
        constraints = [models.UniqueConstraint(fields=["memory", "message_id"], name="one_source")]
