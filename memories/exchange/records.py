"""The neutral records that every reader makes and every writer takes."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from memories.errors import TooLarge
from memories.exchange.turns import Turns

# Within its 100 MiB, a source could hold fifty million tiny records, and each costs a kilobyte.
MOST_RECORDS = 500_000
MOST_PARTS = 4 * MOST_RECORDS  # Lines, or JSON objects and arrays.
MOST_CONVERSATIONS, MOST_MESSAGES = 50_000, 2_000_000


def check_count(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise TooLarge(f"An import is limited to {limit:,} {what}. Split it into parts.")


def check_history(conversations: int, messages: int) -> None:
    check_count(conversations, MOST_CONVERSATIONS, "conversations")
    check_count(messages, MOST_MESSAGES, "messages")


@dataclass(frozen=True, slots=True)
class Place:
    """Where in its source a record stands: a line, a file of a folder, or a row of a store."""

    line: int | None = None
    within: str = ""

    def __str__(self) -> str:
        return ", ".join(filter(None, [self.within, f"line {self.line}" if self.line else ""]))


NOWHERE = Place()


@dataclass(frozen=True, slots=True)
class Skipped:
    place: Place
    reason: str


@dataclass(frozen=True, slots=True)
class Version:
    """One wording of a memory or of core."""

    version: int
    text: str
    created_at: datetime | None = None


@dataclass(frozen=True, slots=True)
class Earlier(Version):
    """A memory as it was before a revision."""

    kind: str = "fact"
    topics: tuple[str, ...] = ()
    origin: str = ""
    observed_at: datetime | None = None


@dataclass(frozen=True, slots=True)
class Room:
    """A channel, by name, since ids mean nothing elsewhere."""

    name: str
    kind: str = "channel"
    shared: bool = False


@dataclass(frozen=True, slots=True)
class Cited:
    """A message, by its id in the export, that said a version of a memory in these words."""

    message: str
    version: int
    evidence: str
    created_at: datetime | None = None


@dataclass(slots=True)
class Entry:
    """One memory. An empty `user_id` means the notebook that is being imported into."""

    text: str
    user_id: str = ""
    id: str = ""
    key: str = ""
    kind: str = "fact"
    state: str = "active"
    channel: Room | None = None
    app: str = ""
    topics: tuple[str, ...] = ()
    pinned: bool = False
    shareable: bool = False
    for_end_users: bool = False
    said_openly: bool = False
    metadata: dict[str, Any] = field(default_factory=dict)
    origin: str = ""
    confirmed: bool | None = None
    reason: str = ""
    replaces: str = ""  # The id of the memory that this pending one would revise.
    outdated_by: str = ""
    version: int = 1
    revisions: tuple[Earlier, ...] = ()
    sources: tuple[Cited, ...] = ()
    observed_at: datetime | None = None
    created_at: datetime | None = None
    updated_at: datetime | None = None
    last_used_at: datetime | None = None
    archived_at: datetime | None = None
    expires_at: datetime | None = None
    place: Place = field(default=NOWHERE, compare=False)

    @property
    def dated(self) -> datetime | None:
        """When its present text was said, as nearly as the source tells."""
        return self.observed_at or self.updated_at or self.created_at

    @property
    def travels_anywhere(self) -> bool:
        """Whether a tool that knows no states or scopes may have it without widening its reach."""
        return self.state == "active" and self.channel is None


@dataclass(slots=True)
class Core:
    """A notebook's core. The last version is the current one."""

    versions: tuple[Version, ...]
    user_id: str = ""
    place: Place = field(default=NOWHERE, compare=False)

    @property
    def text(self) -> str:
        return self.versions[-1].text


@dataclass(frozen=True, slots=True)
class Thread:
    """The agent's session in a conversation, or in one thread of it. Named as in Session."""

    thread: str = ""
    summary: str = ""
    summary_through: int = 0
    starts_after: int = 0
    task: str = ""
    created_at: datetime | None = None
    updated_at: datetime | None = None


@dataclass(slots=True)
class Conversation:
    """A channel, with all that it holds."""

    room: Room
    turns: Turns
    user_id: str = ""
    title: str = ""
    created_at: datetime | None = None
    threads: tuple[Thread, ...] = ()
    canvas: tuple[Version, ...] = ()
    # A digest of what it says, for one that has no id. Keyed anew, it ends the room's name.
    mark: str = ""
    place: Place = NOWHERE


@dataclass(slots=True)
class File:
    """One of a notebook's workspace."""

    path: str
    text: str
    user_id: str = ""
    version: int = 1
    created_at: datetime | None = None
    updated_at: datetime | None = None
    place: Place = NOWHERE


@dataclass(frozen=True, slots=True)
class Profile:
    """The agent that an export came from."""

    name: str = ""
    model: str = ""
    instructions: str = ""


@dataclass(slots=True)
class Bundle:
    """All that one import brings or one export takes."""

    format: str = ""
    entries: list[Entry] = field(default_factory=list)
    cores: list[Core] = field(default_factory=list)
    conversations: list[Conversation] = field(default_factory=list)
    files: list[File] = field(default_factory=list)
    profile: Profile = field(default_factory=Profile)
    skipped: list[Skipped] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def people(self) -> set[str]:
        """The `user_id` of each notebook that it has anything for."""
        groups = (self.entries, self.cores, self.conversations, self.files)
        named = {record.user_id for group in groups for record in group}
        return named.union(*(conversation.turns.people for conversation in self.conversations))

    def skip(self, place: Place, reason: object) -> None:
        self.skipped.append(Skipped(place, str(reason)))
        check_count(len(self.skipped), MOST_RECORDS, "records")


@dataclass(frozen=True, slots=True)
class Hints:
    """What a person can tell us when a source does not speak for itself."""

    format: str = ""
    encoding: str = ""
    date_order: str = ""


NO_HINTS = Hints()
