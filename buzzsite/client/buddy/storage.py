import hashlib
import json
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, Self

from buddy.storage import base
from buddy.storage.session import AgentSession

from buzzsite.client import Client, Invalid, NotFound, Session
from buzzsite.client.buddy.runs import items_of, runs_of, spoken_in
from buzzsite.client.buddy.users import PREFIX, check_user, user_of
from buzzsite.client.dm import Dm
from buzzsite.client.encoding import encode


class Storage(base.Storage):
    """An `Agent`'s sessions: each is a DM of the client's user, and a file with its state.

    With `learn`, Buzzsite learns from them and carries out their memory commands.
    """

    def __init__(self, client: Client, *, learn: bool = False) -> None:
        super().__init__("agent")
        self.client, self.learn = client, learn
        self._dms: dict[str, Dm] = {}
        self._deleted: set[str] = set()
        # By session and run, how many messages are stored. Buddy sends every run each time.
        self._stored: dict[str, dict[str, int]] = {}
        self._writing = threading.RLock()

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def read(self, session_id: str, user_id: str | None = None) -> AgentSession | None:
        check_user(self.client, user_id)
        session = self._load(session_id)
        if session is None and self._stored[session_id] and session_id not in self._deleted:
            # It was erased elsewhere. Given None, Buddy would go on with the runs that it holds.
            return AgentSession(session_id, memory={"runs": [], "summaries": {}})
        return session

    def upsert(self, session: Any) -> AgentSession:
        check_user(self.client, session.user_id)
        with self._writing:
            if session.session_id not in self._stored or self.mode != "agent":
                self._load(session.session_id)
            self._deleted.discard(session.session_id)
            runs = (session.memory or {}).get("runs") or []
            for run in runs.get(session.session_id, []) if isinstance(runs, dict) else runs:
                self._add_new_messages(session.session_id, run)
        session.updated_at = int(time.time())
        session.created_at = self._state(session.session_id).get("created_at", session.updated_at)
        # The row's copy of memories, and of other users' summaries, is never sent.
        state = {name: value for name, value in vars(session).items() if name != "memory"}
        self.client.write_file(_path(session.session_id), encode(state).decode())
        return session

    def delete_session(self, session_id: str | None = None) -> None:
        if session_id is not None:
            self._dm(session_id).use(Session.erase_items)
            self._deleted.add(session_id)
            with suppress(NotFound):
                self.client.delete_file(_path(session_id))

    def get_all_sessions(
        self, user_id: str | None = None, entity_id: str | None = None
    ) -> list[Any]:
        """Latest first."""
        return list(self._latest(user_id, entity_id))

    def get_all_session_ids(
        self, user_id: str | None = None, entity_id: str | None = None
    ) -> list[str]:
        return [session.session_id for session in self.get_all_sessions(user_id, entity_id)]

    def get_recent_sessions(
        self, user_id: str | None = None, entity_id: str | None = None, limit: int | None = 2
    ) -> list[Any]:
        return list(islice(self._latest(user_id, entity_id), limit))

    def drop(self) -> None:
        for session_id in self._ids():
            self.delete_session(session_id)

    def create(self) -> None:
        """A session is made by its first use."""

    def upgrade_schema(self) -> None:
        """The server migrates itself."""

    def _load(self, session_id: str) -> AgentSession | None:
        if self.mode != "agent":
            raise Invalid(f"This storage serves an Agent, and not a {self.mode}.", field="mode")
        dm = self._dm(session_id)
        runs, state = runs_of(dm.use(Session.items), session_id), self._state(session_id)
        with self._writing:
            stored = self._stored.setdefault(session_id, {})
            for run in runs:
                stored[run["run_id"]] = max(stored.get(run["run_id"], 0), len(run["messages"]))
        if not runs and not state:
            return None
        # Ours rather than Buddy's, because ours is rebuilt when something is forgotten.
        summary = dm.use(Session.state).summary
        summaries = {user_of(self.client): {session_id: {"summary": summary}}} if summary else {}
        memory = {"runs": runs, "summaries": summaries}
        fields = {"user_id": self.client.user_id, **state, "session_id": session_id}
        return AgentSession.from_dict(fields | {"memory": memory})

    def _latest(self, user_id: str | None, entity_id: str | None) -> Iterator[AgentSession]:
        """Only those that are taken have their runs read."""
        check_user(self.client, user_id)
        states = {session_id: self._state(session_id) for session_id in self._ids()}
        ids = [id for id, state in states.items() if entity_id in (None, state.get("agent_id"))]
        ids.sort(key=lambda id: states[id].get("created_at") or 0, reverse=True)
        return filter(None, map(self._load, ids))

    def _add_new_messages(self, session_id: str, run: dict[str, Any]) -> None:
        stored, messages = self._stored[session_id], spoken_in(run)
        run_id = run.get("run_id") or _digest(json.dumps(messages, default=str))
        if len(messages) > (start := stored.get(run_id, 0)):
            items = items_of(run | {"run_id": run_id}, start=start)
            self._dm(session_id).add(items, learn=self.learn)
            stored[run_id] = len(messages)

    def _ids(self) -> list[str]:
        dms = [channel.name for channel in self.client.channels() if channel.kind == "dm"]
        return [name.removeprefix(PREFIX) for name in reversed(dms) if name.startswith(PREFIX)]

    def _dm(self, session_id: str) -> Dm:
        return self._dms.setdefault(session_id, Dm(self.client, PREFIX + session_id))

    def _state(self, session_id: str) -> dict[str, Any]:
        try:
            return json.loads(self.client.read_file(_path(session_id)).text)
        except NotFound:
            return {}


def _path(session_id: str) -> str:
    return f"{PREFIX}sessions/{_digest(session_id)}.json"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
