"""Takes turns as /v1 does, in this thread, and notes the queries that a first token waits for."""

import json
from uuid import uuid4

from django.db import connection
from django.test import RequestFactory

from buzzsite.completions.chat import ChatRequest
from buzzsite.completions.preparing import prepare
from sessions_app.actions.contexts import record_context
from sessions_app.actions.drafts import Draft


class Conversation:
    """Its client `resends` the history, or else names the chat and sends only its last message."""

    def __init__(self, secret, *, resends):
        headers = {"Authorization": f"Bearer {secret}"}
        headers |= {} if resends else {"X-Buzzsite-Thread": uuid4().hex}
        self.head = RequestFactory(SERVER_NAME="localhost").post("/v1/", headers=headers)
        self.resends, self.messages = resends, []

    def ask(self, text):
        self.messages = [*self.messages * self.resends, {"role": "user", "content": text}]
        self.queries = []
        body = json.dumps({"messages": self.messages}).encode()
        with connection.execute_wrapper(self._note):
            self.prepared = prepare(ChatRequest, self.head, body)
        turn = self.prepared.turn
        record_context(turn.actor, turn.context)
        turn.record([Draft("assistant", "OK.")])
        self.messages.append({"role": "assistant", "content": "OK."})

    def _note(self, execute, sql, *rest):
        if not sql.startswith("BEGIN"):  # Django shows it only on SQLite, and COMMIT on neither.
            self.queries.append(sql)
        return execute(sql, *rest)
