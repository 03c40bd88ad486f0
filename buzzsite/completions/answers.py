"""Gets the model's answer, whole or in events, and stores it."""

import asyncio
import json
import logging
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress

import httpx2
from django.db import OperationalError
from django.utils import timezone

from buzzsite.completions.preparing import Prepared
from buzzsite.completions.request import JSON
from buzzsite.serving.event_loop import in_thread
from memories.errors import Invalid, Refusal
from sessions_app.actions.contexts import record_context
from sessions_app.actions.handles import keep_handles
from sessions_app.actions.messages import touch
from sessions_app.chat.turn import draft_of
from sessions_app.llm.client import DONE, Events, call, has_model
from sessions_app.llm.completion import Completion
from sessions_app.llm.failures import ModelFailure, failures

logger = logging.getLogger(__name__)


class Answer:
    def __init__(self, prepared: Prepared) -> None:
        self.prepared, self.request = prepared, prepared.request
        self._completion, self._began = Completion(), timezone.now()
        self._ids: list[str] = []
        self._recorded = False

    async def pieces(self) -> AsyncGenerator[JSON, None]:
        """It is stored before the client learns that it is over, and may ask again."""
        begun = False
        try:
            async with aclosing(self._told()) as told:
                async for piece in told:
                    shown = None if piece is None else self._take(piece)
                    is_over = self._completion.finish or piece is None or not self.request.streamed
                    if is_over and not self._recorded:
                        await in_thread(self._record, is_whole=True)
                    if shown is not None:
                        begun = True
                        yield shown
            if not self._recorded:
                raise ModelFailure("model_cut_off" if begun else "model_bad_reply")
        except ModelFailure as failure:
            raise self.request.explain(failure) from None
        finally:
            if not self._recorded:
                await in_thread(self._record, is_whole=False)

    def _take(self, piece: JSON) -> JSON:
        try:
            with failures():
                chunk, ids = self.request.read_reply(piece)
                self._completion.add(chunk)
                self._ids += ids
                return self.request.for_client(piece)
        except Invalid:  # It is the reply that is at fault, and not the request.
            raise ModelFailure("model_bad_reply") from None

    async def _told(self) -> AsyncGenerator[JSON | None, None]:
        """The whole reply, or its events. None is a chat completion's mark of their end."""
        request, body = self.request, self.prepared.body
        if not has_model():
            for piece in request.own_reply(self.prepared.outcome, model=body["model"]):
                yield piece
            return
        async with call("POST", request.route, body) as response:
            if not request.streamed:
                yield {**json.loads(await response.aread())}
                return
            async with aclosing(_events(response)) as events:
                async for data in events:
                    if data != DONE:
                        yield {**json.loads(data)}
                        continue
                    if request.end:
                        yield None
                    # The end follows at once, and once it is read the connection can be reused.
                    with suppress(TimeoutError, httpx2.HTTPError):
                        await asyncio.wait_for(anext(events, None), 0.1)
                    return

    def _record(self, *, is_whole: bool) -> None:
        """A prompt that got no answer was sent all the same, so it has its trace."""
        self._recorded = True
        if (turn := self.prepared.turn) is None:
            return
        completion, messages = self._completion, [turn.message]
        completion.finish = completion.finish or "stop"
        after_tools = any(exchange.results for exchange in self.request.exchanges[-1:])
        reply = draft_of(completion, completion.calls, began=self._began, after_tools=after_tools)
        try:
            record_context(turn.actor, turn.context)
            if is_whole and (reply.content or reply.tool_calls):
                messages = turn.record([reply])
            else:
                touch(turn.notebook, turn.session)
            if self._ids:
                keep_handles(
                    actor=turn.actor,
                    notebook=turn.notebook,
                    message=messages[0],
                    ids=self._ids,
                    since=self.prepared.since,
                    at=self.prepared.arrived_at,
                )
        except (Refusal, OperationalError):
            # The answer is paid for, and a client that resends it gets it stored after all.
            logger.exception("The reply to message %s was not stored.", turn.message.pk)


async def _events(response: httpx2.Response) -> AsyncGenerator[bytes, None]:
    events = Events()
    async for received in response.aiter_bytes():
        for data in filter(None, events.feed(received)):
            yield data
    for data in filter(None, events.feed(Events.END)):
        yield data
