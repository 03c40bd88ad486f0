import hashlib
import json
import threading
import time
from contextlib import suppress
from typing import Any, Self

from buddy.storage import base
from buddy.storage.session import AgentSession
from pydantic_core import to_jsonable_python

from buzzsite.client import Client, Invalid, NotFound, Session
from buzzsite.client.buddy.runs import item_of, runs_of, spoken_in
from buzzsite.client.buddy.users import PREFIX, check_user, user_of


class Storage(base.Storage):
    """An `Agent`'s sessions: each is a DM of the client's user, and a file with its state.

    With `learn`, Buzzsite learns from them and carries out their memory commands.
    """

    def __init__(self, client: Client, *, learn: bool = False) -> None:
        super().__init__("agent")
        self.client, self.learn = client, learn
        self._sessions: dict[str, Session] = {}
        # By session and run, how many messages are stored. Buddy sends every run each time.
        self._stored: dict[str, dict[str, int]] = {}
        self._writing = threading.RLock()

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def read(self, session_id: str, user_id: str | None = None) -> AgentSession | None:
        check_user(self.client, user_id)
        if self.mode != "agent":
            raise Invalid(f"This storage serves an Agent, and not a {self.mode}.", field="mode")
        session = self._session(session_id)
        runs, state = runs_of(session.items(), session_id), self._state(session_id)
        with self._writing:
            stored = self._stored.setdefault(session_id, {})
            for run in runs:
                stored[run["run_id"]] = max(stored.get(run["run_id"], 0), len(run["messages"]))
        if not runs and not state:
            return None
        # Ours rather than Buddy's, because ours is rebuilt when something is forgotten.
        summary = session.state().summary
        summaries = {user_of(self.client): {session_id: {"summary": summary}}} if summary else {}
        memory = {"runs": runs, "summaries": summaries}
        fields = {"user_id": self.client.user_id, **state, "session_id": session_id}
        return AgentSession.from_dict(fields | {"memory": memory})

    def upsert(self, session: Any) -> AgentSession:
        check_user(self.client, session.user_id)
        with self._writing:
            if session.session_id not in self._stored or self.mode != "agent":
                self.read(session.session_id)
            runs = (session.memory or {}).get("runs") or []
            for run in runs.get(session.session_id, []) if isinstance(runs, dict) else runs:
                self._add_new_messages(session.session_id, run)
        session.updated_at = int(time.time())
        session.created_at = self._state(session.session_id).get("created_at", session.updated_at)
        # The row's copy of memories, and of other users' summaries, is never sent.
        state = {name: value for name, value in vars(session).items() if name != "memory"}
        text = json.dumps(state, ensure_ascii=False, default=to_jsonable_python)
        self.client.write_file(_path(session.session_id), text)
        return session

    def delete_session(self, session_id: str | None = None) -> None:
        if session_id is not None:
            self._session(session_id).erase_items()
            with suppress(NotFound):
                self.client.delete_file(_path(session_id))

    def get_all_sessions(
        self, user_id: str | None = None, entity_id: str | None = None
    ) -> list[Any]:
        """Latest first."""
        check_user(self.client, user_id)
        sessions = filter(None, map(self.read, self._ids()))
        chosen = [session for session in sessions if entity_id in (None, session.agent_id)]
        return sorted(chosen, key=lambda session: session.created_at or 0, reverse=True)

    def get_all_session_ids(
        self, user_id: str | None = None, entity_id: str | None = None
    ) -> list[str]:
        return [session.session_id for session in self.get_all_sessions(user_id, entity_id)]

    def get_recent_sessions(
        self, user_id: str | None = None, entity_id: str | None = None, limit: int | None = 2
    ) -> list[Any]:
        return self.get_all_sessions(user_id, entity_id)[:limit]

    def drop(self) -> None:
        for session_id in self._ids():
            self.delete_session(session_id)

    def create(self) -> None:
        """A session is made by its first use."""

    def upgrade_schema(self) -> None:
        """The server migrates itself."""

    def _add_new_messages(self, session_id: str, run: dict[str, Any]) -> None:
        stored, messages = self._stored[session_id], spoken_in(run)
        run_id = run.get("run_id") or _digest(json.dumps(messages, default=str))
        if new := messages[stored.get(run_id, 0) :]:
            items = [item_of(message, run | {"run_id": run_id}) for message in new]
            self._session(session_id).add_items(items, history=not self.learn)
            stored[run_id] = len(messages)

    def _ids(self) -> list[str]:
        dms = [channel.name for channel in self.client.channels() if channel.kind == "dm"]
        return [name.removeprefix(PREFIX) for name in reversed(dms) if name.startswith(PREFIX)]

    def _session(self, session_id: str) -> Session:
        if session_id not in self._sessions:
            self._sessions[session_id] = self.client.session(PREFIX + session_id, kind="dm")
        return self._sessions[session_id]

    def _state(self, session_id: str) -> dict[str, Any]:
        try:
            return json.loads(self.client.read_file(_path(session_id)).text)
        except NotFound:
            return {}


def _path(session_id: str) -> str:
    return f"{PREFIX}sessions/{_digest(session_id)}.json"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
