from django.core.validators import MaxValueValidator
from django.db import models
from django.db.models import Q

from memories.models.owner import Owner
from memories.models.record import Keyed
from memories.sealing.fields import SealedSetting


def switch(default: bool, help_text: str) -> "models.BooleanField[bool, bool]":
    return models.BooleanField(default=default, help_text=help_text)


class RecallHistory(models.TextChoices):
    SESSION = "session", "This conversation"
    EVERYWHERE = "everywhere", "All the person's conversations"
    OFF = "off", "Nowhere"


class LearnScope(models.TextChoices):
    GLOBAL = "global", "Every conversation"
    CHANNEL = "channel", "Only the channel where it was said"


class Agent(Keyed):
    """It gets a data key with its first sealed setting, and loses it on retiring."""

    owner = models.ForeignKey(Owner, models.CASCADE, related_name="agents")
    name = models.CharField(max_length=100)
    retired_at = models.DateTimeField(null=True, blank=True)

    model = models.CharField(
        max_length=255, blank=True, help_text="Leave empty for the server's default model."
    )
    sealed_instructions = models.BinaryField()
    instructions = SealedSetting()
    thread_scoped_sessions = switch(False, "Give each thread of a channel its own session.")
    add_history_to_messages = switch(True, "Replay the session's last runs in the context.")
    num_history_runs = models.PositiveSmallIntegerField(
        default=3, validators=[MaxValueValidator(100)], help_text="How many runs to replay."
    )
    read_chat_history = switch(True, "Offer a tool that reads back through the session.")
    recall_history = models.CharField(
        max_length=16,
        choices=RecallHistory,
        default=RecallHistory.SESSION,
        help_text="Where a context finds what was said earlier. Other conversations are used only "
        "on the person's own turn, with nobody else in the room.",
    )
    enable_user_memories = switch(True, "Learn from conversations, and put memories in contexts.")
    update_user_memories_after_run = switch(True, "Learn after each run, not only on request.")
    learn_scope = models.CharField(
        max_length=16,
        choices=LearnScope,
        default=LearnScope.GLOBAL,
        help_text="Where what it learns applies. Choose the channel if each is a project.",
    )
    sealed_learning_instructions = models.BinaryField()
    learning_instructions = SealedSetting()
    enable_agentic_memory = switch(True, "Offer tools that save, change and forget memories.")
    create_session_summary = switch(True, "Keep a rolling summary of each session.")
    review_learned = switch(False, "Hold what the agent learns until it is approved.")
    share_only_marked = switch(
        False, "In rooms with other people, use only shareable memories and that room's own."
    )
    speak_freely = switch(
        False, "On your own turns among other people, use what you said in private too."
    )
    require_user_id = switch(False, "Refuse API calls that name no end user.")
    owner_speaker = models.CharField(
        max_length=255, blank=True, help_text="The speaker id that means the owner in messages."
    )

    SETTINGS = (
        "model",
        "instructions",
        "thread_scoped_sessions",
        "add_history_to_messages",
        "num_history_runs",
        "read_chat_history",
        "recall_history",
        "enable_user_memories",
        "update_user_memories_after_run",
        "learn_scope",
        "learning_instructions",
        "enable_agentic_memory",
        "create_session_summary",
        "review_learned",
        "share_only_marked",
        "speak_freely",
        "require_user_id",
        "owner_speaker",
    )

    version = models.PositiveIntegerField(default=1, editable=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["owner", "name"], condition=Q(retired_at=None), name="one_live_agent_a_name"
            )
        ]

    def __str__(self) -> str:
        return self.name
