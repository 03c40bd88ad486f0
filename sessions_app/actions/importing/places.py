"""Works out where each imported conversation goes, and which of its messages are new there."""

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from uuid import UUID

from memories.access import channels_of
from memories.actions.exporting import room_of
from memories.exchange.records import Bundle, Conversation, Room
from memories.limits import NAME_CHARS
from memories.models import Channel, Notebook
from sessions_app.models import Message


@dataclass
class Arrival:
    conversation: Conversation
    notebook: Notebook
    room: Room
    channel: Channel | None = None  # If it is there already.
    last_position: int = 0
    # By its index among the turns, each message that the channel has.
    known: dict[int, UUID] = field(default_factory=dict)
    has_new_canvas: bool = False

    @property
    def new_messages(self) -> int:
        return len(self.conversation.turns) - len(self.known)

    @property
    def is_new(self) -> bool:
        return not self.channel or self.has_new_canvas or self.new_messages > 0


def place_conversations(bundle: Bundle, notebooks: Mapping[str, Notebook]) -> list[Arrival]:
    """It only reads. Memories follow a channel whose name is taken by one that the agent lacks."""
    by_person: defaultdict[str, list[Conversation]] = defaultdict(list)
    for conversation in bundle.conversations:
        by_person[conversation.user_id].append(conversation)
    arrivals: list[Arrival] = []
    moved: dict[tuple[str | None, Room], Room] = {}
    claimed: set[tuple[str | None, Room]] = set()
    for user_id, conversations in by_person.items():
        rooms = Rooms(notebooks[user_id], claimed)
        for conversation in conversations:
            room = conversation.room
            if room in rooms.closed and bundle.profile.name == rooms.notebook.agent.name:
                bundle.skip(conversation.place, "The agent has left this channel.")
                continue
            arrivals.append(arrival := rooms.place(conversation))
            if room in rooms.closed:
                moved[_key(user_id, room)] = arrival.room
            if arrival.room != room and arrival.is_new and not conversation.mark:
                bundle.notes.append(
                    f"The channel {room.name} is in other use here, so it came in as "
                    f"{arrival.room.name}."
                )
    bundle.entries = [
        replace(e, channel=moved.get(_key(e.user_id, e.channel), e.channel)) if e.channel else e
        for e in bundle.entries
    ]
    return arrivals


def compared(arrival: Arrival) -> Arrival:
    """Messages are known by their time, or else their text or place, so none that was redacted
    is put back."""
    channel, conversation = arrival.channel, arrival.conversation
    assert channel
    turns = list(conversation.turns)
    is_dated = all(turn.created_at for turn in turns)
    held: defaultdict[tuple[str, object], deque[UUID]] = defaultdict(deque)
    rows = channel.messages.order_by("position")
    last = 0
    for pk, role, at, last, redacted, sealed in rows.values_list(
        "pk", "role", "created_at", "position", "redacted", "pk" if is_dated else "sealed_content"
    ):
        held[role, at].append(pk)
        if not is_dated:
            mark = last if redacted else Message.content.open(channel.data_key, pk, sealed)
            held[role, mark].append(pk)
    known = {}
    for index, turn in enumerate(turns):
        same = held.get((turn.role, turn.created_at or turn.content))
        if same := same or held.get((turn.role, index + 1)):
            known[index] = same.popleft()
    canvas = conversation.canvas[-1].text if conversation.canvas else None
    is_new = canvas is not None and all(v.text != canvas for v in channel.canvas_versions.all())
    return replace(arrival, known=known, last_position=last, has_new_canvas=is_new)


class Rooms:
    """The channels that one notebook has, and the names that it cannot have."""

    def __init__(self, notebook: Notebook, claimed: set[tuple[str | None, Room]]) -> None:
        self.notebook, self._claimed = notebook, claimed
        joined = channels_of(notebook).select_related("account__owner")
        self._joined = {room_of(channel, notebook): channel for channel in joined}
        rooms = Channel.objects.filter(account__owner=notebook.agent.owner_id, dm_agent=None)
        visible = rooms.filter(account__user_id=notebook.user_id) | rooms.filter(shared=True)
        others = visible.exclude(agents=notebook.agent).values_list("name", "shared")
        self.closed = {Room(name, shared=shared) for name, shared in others} - self._joined.keys()

    def place(self, conversation: Conversation) -> Arrival:
        notebook, names = self.notebook, self._names(conversation)
        while True:
            room = replace(conversation.room, name=next(names))
            if room in self.closed or _key(notebook.user_id, room) in self._claimed:
                continue
            arrival = Arrival(conversation, notebook, room, self._joined.get(room))
            arrival = compared(arrival) if arrival.channel else arrival
            # What was said elsewhere must not be shown to a channel's other members.
            if not (arrival.channel and arrival.is_new and self._has_members(arrival.channel)):
                self._claimed.add(_key(notebook.user_id, room))
                return arrival

    def _names(self, conversation: Conversation) -> Iterator[str]:
        name = conversation.room.name
        if conversation.mark:
            name += self.notebook.data_key.digest(conversation.mark, purpose="chat")[:16]
        yield name
        agent = self.notebook.agent.name[:50]
        for number in count(1):
            ending = f" ({agent} {number})" if number > 1 else f" ({agent})"
            yield name[: NAME_CHARS - len(ending)] + ending

    def _has_members(self, channel: Channel) -> bool:
        return not channel.is_dm and channel.people.exists()


def _key(user_id: str, room: Room) -> tuple[str | None, Room]:
    return (None if room.shared else user_id), room
