"""The form of /v1/chat/completions."""

import json
import time
import uuid
from collections.abc import Sequence
from typing import Any

from buzzsite.completions.request import JSON, FindHandles, Request
from memories.errors import Invalid
from sessions_app.actions.drafts import check_count
from sessions_app.context.conversation import after_system, beside_turn, with_system
from sessions_app.context.prompt import Prompt
from sessions_app.context.wire import WireMessage
from sessions_app.llm.client import DONE
from sessions_app.llm.failures import ModelFailure


class ChatRequest(Request):
    route = "chat/completions"
    end = b"data: %s\n\n" % DONE

    def read_messages(self, find_handles: FindHandles) -> Sequence[tuple[str, Any]]:
        if not isinstance(messages := self.body.get("messages"), list):
            raise Invalid("Send a list of messages.", field="messages")
        check_count(len(messages))
        return [(f"messages[{index}]", message) for index, message in enumerate(messages)]

    def with_context(self, prompt: Prompt, replayed: list[WireMessage] | None) -> JSON:
        messages = self.body["messages"]
        if replayed is not None:
            messages = after_system(messages, replayed, keep_rest=bool(self.asked))
        if not any(message["role"] == "user" for message in messages):
            return self.body | {"messages": with_system(messages, prompt.system)}
        messages = beside_turn(messages, prompt.system_turn, part="text")
        return self.body | {"messages": with_system(messages, prompt.system_stable)}

    def read_reply(self, piece: JSON) -> tuple[JSON, list[str]]:
        if not (self.streamed or piece.get("choices") or piece.get("error")):
            raise ModelFailure("model_bad_reply")
        return piece, []

    def own_reply(self, text: str, *, model: str) -> list[JSON]:
        said = {"delta" if self.streamed else "message": {"role": "assistant", "content": text}}
        completion = {
            "id": f"chatcmpl-{uuid.uuid4().hex}",
            "object": "chat.completion.chunk" if self.streamed else "chat.completion",
            "created": int(time.time()),
            "model": model,
            "choices": [{"index": 0, **said, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0},
        }
        return [completion]

    def event(self, piece: JSON) -> bytes:
        return f"data: {json.dumps(piece)}\n\n".encode()
