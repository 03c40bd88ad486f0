"""The form of /v1/responses."""

import json
import re
import time
import uuid
from collections.abc import Sequence
from typing import Any

from buzzsite.completions.items import as_items, as_messages, reference_in
from buzzsite.completions.request import JSON, FindHandles, Request
from memories.errors import Invalid, NotFound, Refusal, TooLarge
from memories.limits import CONTROL, MESSAGES_PER_CALL
from sessions_app.context.conversation import after_system, beside_turn
from sessions_app.context.prompt import Prompt
from sessions_app.context.wire import WireMessage
from sessions_app.llm.failures import ModelFailure

PREVIOUS = "previous_response_id"
# They need routes that we do not have.
UNSUPPORTED = {
    "background": "A response cannot be fetched later. Stream it instead.",
    "conversation": f"There are no conversation objects. Send {PREVIOUS} or X-Buzzsite-Thread.",
}
LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")
# A 404 that speaks of one of these comes from a server that has the route.
MISSING_THING = re.compile(r"model[_ ]not|model ['\"`]|previous[_ ]response|resp_|\bitem\b", re.I)
NO_ROUTE = (
    "The model server has no /responses route, so use chat completions. In the OpenAI Agents SDK, "
    'call set_default_openai_api("chat_completions"). In Pydantic AI, name the model '
    '"openai-chat:NAME". In the Vercel AI SDK, use openai.chat("NAME").'
)


class ResponsesRequest(Request):
    route = "responses"
    _sent = 0

    def read_messages(self, find_handles: FindHandles) -> Sequence[tuple[str, Any]]:
        self._check()
        given = self.body.get("input") or []
        self.items = [{"role": "user", "content": given}] if isinstance(given, str) else given
        named = {reference_in(item): f"input[{n}].id" for n, item in enumerate(self.items)}
        named[self.body.get(PREVIOUS) or None] = PREVIOUS
        ids = [id for id in named if id is not None]
        handles = find_handles(ids) if ids else {}
        if missing := [id for id in ids if id not in handles]:
            raise NotFound("response", field=named[missing[0]])
        self.previous = handles.get(self.body.get(PREVIOUS) or "")

        messages = as_messages(self.items, {id: found.message for id, found in handles.items()})
        if len(messages) > MESSAGES_PER_CALL:
            raise TooLarge(f"A call is limited to {MESSAGES_PER_CALL} messages.", field="input")
        if instructions := self.body.get("instructions"):
            messages.insert(0, ("instructions", {"role": "system", "content": instructions}))
        return messages

    def _check(self) -> None:
        for name, reason in UNSUPPORTED.items():
            if self.body.get(name):
                raise Invalid(reason, field=name, code="unsupported")
        for name in ("instructions", PREVIOUS):
            if not isinstance(self.body.get(name), str | None):
                raise Invalid("Send a string.", field=name)
        given = self.body.get("input")
        is_items = isinstance(given, list) and all(isinstance(item, dict) for item in given)
        is_optional = self.body.get(PREVIOUS) or self.body.get("prompt")
        if not ((is_items or isinstance(given, str)) if given else is_optional):
            raise Invalid("Send a string, or a list of items.", field="input")

    def with_context(self, prompt: Prompt, replayed: list[WireMessage] | None) -> JSON:
        """Unlike a system message, `instructions` do not pile up in a chain of responses."""
        body, items = dict(self.body), self.items
        if replayed is not None:
            is_lone = bool(self.asked and not self.previous)
            items = after_system(items, list(as_items(replayed)), keep_rest=is_lone)
            if body.pop(PREVIOUS, None) and self.asked:  # What came before it is in our history.
                items += self.items[max(n for n, i in enumerate(self.items) if _is_user(i)) :]
        # A chain that goes on with tool results has had the rest with its turn.
        ours = prompt.system_stable if any(map(_is_user, items)) or self.previous else prompt.system
        return body | {
            "instructions": "\n\n".join(filter(None, (body.get("instructions"), ours))),
            "input": beside_turn(items, prompt.system_turn, part="input_text"),
        }

    def read_reply(self, piece: JSON) -> tuple[JSON, list[str]]:
        if piece.get("type") == "error" or (piece.get("error") and "type" not in piece):
            raise ModelFailure("model_error", told={n: v for n, v in piece.items() if n != "type"})
        if self.streamed and piece.get("type") not in LAST_EVENTS:
            return {}, []
        response = piece["response"] if self.streamed else piece
        if response.get("error") or response.get("status") == "failed":
            raise ModelFailure("model_error", told=response.get("error"))
        said = next((message for _, message in as_messages(response["output"], {})), {})
        finish = "length" if response.get("status") == "incomplete" else "stop"
        ids = [str(each["id"]) for each in (response, *response["output"]) if each.get("id")]
        return {"choices": [{"message": said, "finish_reason": finish}]}, ids

    def for_client(self, piece: JSON) -> JSON:
        """A response repeats its request, which has to be the client's and not ours."""
        theirs = {name: self.body.get(name) for name in ("instructions", PREVIOUS)}
        if not self.streamed:
            return piece | theirs
        return piece | {"response": piece["response"] | theirs} if "response" in piece else piece

    def own_reply(self, text: str, *, model: str) -> list[JSON]:
        part = {"type": "output_text", "text": text, "annotations": []}
        id = f"msg_{uuid.uuid4().hex}"
        item = {"type": "message", "id": id, "role": "assistant", "status": "completed"}
        response = {
            "id": f"resp_{uuid.uuid4().hex}",
            "object": "response",
            "created_at": int(time.time()),
            "model": model,
            "status": "completed",
            "output": [item | {"content": [part]}],
            "usage": {"input_tokens": 0, "output_tokens": 0, "total_tokens": 0}
            | {"input_tokens_details": {"cached_tokens": 0}}
            | {"output_tokens_details": {"reasoning_tokens": 0}},
        }
        at = {"item_id": id, "output_index": 0, "content_index": 0}
        events: dict[str, JSON] = {
            "created": {"response": response | {"status": "in_progress", "output": []}},
            "output_item.added": {"output_index": 0, "item": item | {"content": []}},
            "content_part.added": at | {"part": part | {"text": ""}},
            "output_text.delta": at | {"delta": text},
            "output_text.done": at | {"text": text},
            "content_part.done": at | {"part": part},
            "output_item.done": {"output_index": 0, "item": item | {"content": [part]}},
            "completed": {"response": response},
        }
        typed = [{"type": f"response.{kind}", **fields} for kind, fields in events.items()]
        return typed if self.streamed else [response]

    def event(self, piece: JSON) -> bytes:
        if "type" not in piece:  # A failure. Clients look for its fields at either level.
            piece = {**piece.get("error", {}), **piece, "type": "error"}
        piece, self._sent = {"sequence_number": self._sent, **piece}, self._sent + 1
        return f"event: {CONTROL.sub('', piece['type'])}\ndata: {json.dumps(piece)}\n\n".encode()

    def explain(self, failure: ModelFailure) -> Exception:
        if failure.status in (404, 405, 501) and not MISSING_THING.search(json.dumps(failure.told)):
            return Refusal(NO_ROUTE, code="model_has_no_responses", status=404)
        return failure


def _is_user(item: JSON) -> bool:
    return item.get("role") == "user"
