"""The model's answer as it is stored, whether it came whole or in chunks."""

import logging
import time
import uuid
from typing import Any

from django.db import OperationalError
from django.utils import timezone

from memories.errors import Refusal
from sessions_app.actions.traces import record_context
from sessions_app.chat.turn import Turn, draft_of
from sessions_app.llm.completion import Completion

logger = logging.getLogger(__name__)


class Answer:
    def __init__(self, turn: Turn | None) -> None:
        self.turn, self.completion, self.recorded = turn, Completion(), False
        self._began = timezone.now()

    def record(self, *, is_whole: bool = True) -> None:
        """A prompt that got no answer was sent all the same, so it has its trace."""
        self.recorded = True
        if (turn := self.turn) is None:
            return
        self.completion.finish = self.completion.finish or "stop"
        reply = draft_of(self.completion, self.completion.calls, began=self._began)
        try:
            record_context(turn.actor, turn.context)
            if is_whole and (reply.content or reply.tool_calls):
                turn.record([reply])
        except (Refusal, OperationalError):
            # The answer is paid for, and a client that resends it gets it stored after all.
            logger.exception("The reply to message %s was not stored.", turn.message.pk)


def completion_of(text: str, *, model: str, chunk: bool) -> dict[str, Any]:
    """An answer of our own, in the form of a model's."""
    said = {"delta" if chunk else "message": {"role": "assistant", "content": text}}
    return {
        "id": f"chatcmpl-{uuid.uuid4().hex}",
        "object": "chat.completion.chunk" if chunk else "chat.completion",
        "created": int(time.time()),
        "model": model,
        "choices": [{"index": 0, **said, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0},
    }
