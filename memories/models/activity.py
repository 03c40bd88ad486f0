from django.db import models
from django.utils import timezone

from memories.models.agent import Agent
from memories.models.owner import Owner


class Via(models.TextChoices):
    API = "api", "the API"
    PAGE = "page", "a page"
    ADMIN = "admin", "the admin"
    TOOL = "tool", "an agent's tool"
    COMMAND_LINE = "command_line", "the command line"
    WORKER = "worker", "the worker"


class Verb(models.TextChoices):
    SAVED = "saved", "Saved a memory"
    LEARNED = "learned", "Learned a memory"
    PROPOSED = "proposed", "Held a memory for review"
    REVISED = "revised", "Revised a memory"
    CONFIRMED = "confirmed", "Confirmed a memory"
    OUTDATED = "outdated", "Marked a memory as probably outdated"
    STILL_TRUE = "still_true", "Cleared a memory's outdated mark"
    WITHDREW = "withdrew", "Withdrew what an edited message taught"
    APPROVED = "approved", "Approved a memory"
    TURNED_DOWN = "turned_down", "Rejected a memory in review"
    RESTORED = "restored", "Restored a memory"
    EVICTED = "evicted", "Evicted a memory"
    ARCHIVED = "archived", "Archived a memory"
    FORGOT = "forgot", "Forgot a memory"
    ERASED = "erased", "Erased memories"
    ERASED_FOUND = "erased_found", "Erased what a search found"
    REJECTED = "rejected", "Rejected a model's proposal"
    FAILED = "failed", "Failed to learn from a message"
    IMPORTED = "imported", "Imported memories"
    EXPORTED = "exported", "Exported memories"
    READ = "read", "Read the owner's text"
    SEARCHED = "searched", "Searched the owner's text"
    WROTE_CORE = "wrote_core", "Wrote core"
    WROTE_CANVAS = "wrote_canvas", "Wrote a canvas"
    WROTE_FILE = "wrote_file", "Wrote a file"
    DELETED_FILE = "deleted_file", "Deleted a file"
    WROTE_TASK = "wrote_task", "Wrote a task note"
    TOOK_OVER = "took_over", "Took over another session's task"
    RESET_SESSION = "reset_session", "Started a new chat"
    REDACTED = "redacted", "Redacted messages"
    CREATED_AGENT = "created_agent", "Created an agent"
    CONFIGURED_AGENT = "configured_agent", "Changed an agent's settings"
    RETIRED_AGENT = "retired_agent", "Retired an agent"
    CREATED_CHANNEL = "created_channel", "Created a channel"
    CHANGED_MEMBERS = "changed_members", "Changed a channel's members"
    DELETED_CHANNEL = "deleted_channel", "Deleted a channel"
    ISSUED_TOKEN = "issued_token", "Issued a token"
    REVOKED_TOKEN = "revoked_token", "Revoked a token"
    ERASED_USER = "erased_user", "Erased an end user"
    DELETED_OWNER = "deleted_owner", "Deleted an account"
    CONFIGURED_OWNER = "configured_owner", "Changed the account's settings"


class Activity(models.Model):
    """One thing that happened to an owner's data. It holds ids and codes, and never text."""

    owner = models.ForeignKey(Owner, models.CASCADE, related_name="activity", db_index=False)
    at = models.DateTimeField(default=timezone.now)
    verb = models.CharField(max_length=32, choices=Verb)
    via = models.CharField(max_length=16, choices=Via)
    by = models.ForeignKey(
        Owner,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        help_text="The person who did it. Empty when an agent or the service did.",
    )
    by_name = models.CharField(
        max_length=150, blank=True, help_text="The staff member's name, once their account is gone."
    )
    agent = models.ForeignKey(Agent, models.SET_NULL, null=True, blank=True, related_name="+")
    subject = models.UUIDField(null=True, blank=True, help_text="The id of what it was done to.")
    count = models.PositiveIntegerField(default=1)
    code = models.SlugField(blank=True, db_index=False, help_text="Why, in a word.")

    class Meta:
        verbose_name_plural = "activity"
        indexes = [models.Index(fields=["owner", "-id"]), models.Index(fields=["verb", "at"])]

    def __str__(self) -> str:
        return self.get_verb_display()
