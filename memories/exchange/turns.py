"""The messages of a conversation that is on its way in or out."""

import pickle
import zlib
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import islice
from typing import Any, NamedTuple

ROLES = ("user", "assistant", "tool", "system")
PACK = 200


class Turn(NamedTuple):
    """One message. The defaults describe a person who is alone with the agent."""

    role: str
    content: str
    created_at: datetime | None = None
    details: dict[str, Any] | None = None  # A tool's name, and the calls.
    speaker: str = ""  # Empty for the notebook's person.
    by_person: bool = True
    off_record: bool = False

    # Only our own export has the rest. They are named as in Message.
    id: str = ""
    position: int = 0
    run: int = 0
    turn_of: str = ""
    thread: str = ""
    session: str | None = ""  # The session's thread, or None for another agent's message.
    user_id: str | None = None  # In a shared room, if it is not the conversation's.
    overheard: bool = False
    utc_offset: int | None = None
    redacted: bool = False  # It has only its place, and no text.
    hushes: str = ""


class Turns:
    """Held compressed, so that years of chats fit in memory and need no temporary file."""

    def __init__(self, turns: Iterable[Turn] = ()) -> None:
        self._packs: list[bytes] = []
        self._count = 0
        self.people: set[str] = set()
        turns = iter(turns)
        while pack := list(islice(turns, PACK)):
            self._packs.append(zlib.compress(pickle.dumps(pack), level=1))
            self._count += len(pack)
            self.people |= {turn.user_id for turn in pack if turn.user_id is not None}

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Turn]:
        for pack in self._packs:
            yield from pickle.loads(zlib.decompress(pack))
