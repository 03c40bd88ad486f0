"""The model's answer as it is stored, whether it came whole or in chunks."""

import logging
import time
import uuid
from typing import Any

from django.db import OperationalError
from django.utils import timezone

from buzzsite.completions.request import text_of
from memories.errors import Refusal
from memories.limits import UNSTORABLE
from sessions_app.actions.drafts import Draft
from sessions_app.actions.traces import record_context
from sessions_app.chat.turn import Turn
from sessions_app.llm.client import THINKING
from sessions_app.models import Role

logger = logging.getLogger(__name__)


class Answer:
    """The first choice. Others are passed on and not kept."""

    def __init__(self) -> None:
        self.finished = self.recorded = False
        # It is dated from now, so that what is forgotten meanwhile does not come back in it.
        self._began = timezone.now()
        self._pieces: list[str] = []
        self._calls: dict[int, dict[str, Any]] = {}

    def add(self, reply: dict[str, Any]) -> None:
        """Take in a completion, or one chunk of it."""
        for choice in reply.get("choices") or ():
            if choice.get("index"):
                continue
            message = choice.get("delta") or choice.get("message") or {}
            self._pieces.append(text_of(message.get("content") or message.get("refusal")))
            for call in message.get("tool_calls") or ():
                self._add_call(call)
            self.finished |= bool(choice.get("finish_reason"))

    def record(self, turn: Turn | None) -> None:
        content = UNSTORABLE.sub("", THINKING.sub("", "".join(self._pieces))).strip()
        self.recorded = True
        if turn is None:
            return
        try:
            record_context(turn.actor, turn.context)
            if content or self._calls:
                calls = list(self._calls.values())
                turn.record(
                    [Draft(Role.ASSISTANT, content, tool_calls=calls, created_at=self._began)]
                )
        except (Refusal, OperationalError):
            # The answer is paid for, and a client that resends it gets it stored after all.
            logger.exception("The reply to message %s was not stored.", turn.message.pk)

    def _add_call(self, piece: dict[str, Any]) -> None:
        index = piece.get("index")
        if index is None:  # Whole calls have none, and neither do some servers' chunks.
            index = len(self._calls) - (not piece.get("id"))
        call = self._calls.setdefault(index, {})
        for name, value in piece.items():
            if name in ("function", "custom") and value:
                tool = call.setdefault(name, {})
                for part, text in value.items():
                    joined = tool.get(part, "") + (text or "")
                    tool[part] = (text or joined) if part == "name" else joined
            elif name != "index" and value:
                call[name] = value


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
