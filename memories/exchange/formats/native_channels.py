"""The `channels` of our own export, from version 2 on: messages, sessions and canvases."""

from collections.abc import Iterable, Iterator
from typing import Any

from memories.errors import Invalid
from memories.exchange.fields.dates import read_date
from memories.exchange.fields.rows import read_versions, read_word, whole_number
from memories.exchange.files.json_stream import Stream
from memories.exchange.formats.native_parts import as_json, as_text, listed, objects
from memories.exchange.records import Bundle, Conversation, Place, Room, Thread, check_history
from memories.exchange.turns import ROLES, Turn, Turns

ALWAYS = ("id", "position", "run", "role", "content", "created_at")
WORDS = ("id", "speaker", "turn_of", "thread")
FLAGS = ("by_person", "overheard", "off_record", "redacted")
HUSHES = ("", "next", "chat")
MINUTES_A_DAY = 24 * 60


class Messages:
    """A channel's, packed as they are read. A bad one spoils its channel, and not the file."""

    def __init__(self, records: Iterable[Any]) -> None:
        self.fault: Invalid | None = None
        self.turns = Turns(self._sound(records))

    def _sound(self, records: Iterable[Any]) -> Iterator[Turn]:
        for count, record in enumerate(records, 1):
            check_history(1, count)
            if not isinstance(record, dict):
                raise Invalid("The export is damaged: one of its messages is not an object.")
            try:
                yield _turn(record)
            except Invalid as error:
                self.fault = self.fault or error


def read_stream(stream: Stream, bundle: Bundle) -> None:
    """A message at a time, as one conversation may be larger than a record can be."""

    def part(key: str) -> Any:
        return Messages(each for _, each in stream.items()) if key == "messages" else stream.value()

    channels = ((at, {key: part(key) for key in stream.keys()}) for at in stream.places())  # noqa: SIM118
    read(channels, bundle)


def read(channels: Iterable[tuple[Place, Any]], bundle: Bundle) -> None:
    count = 0
    for place, channel in channels:
        sessions, messages = objects(channel, "sessions"), channel.get("messages")
        if not isinstance(messages, Messages):
            messages = Messages(objects(channel, "messages"))
        check_history(len(bundle.conversations) + 1, count := count + len(messages.turns))
        try:
            if messages.fault:
                raise messages.fault
            bundle.conversations.append(
                Conversation(
                    room=_room(channel),
                    turns=messages.turns,
                    user_id=read_word(channel.get("user_id"), "user_id"),
                    title=read_word(channel.get("title"), "title"),
                    created_at=read_date(channel.get("created_at")),
                    threads=tuple(map(_thread, sessions)),
                    canvas=read_versions(channel.get("canvas")),
                    place=place,
                )
            )
        except Invalid as error:
            bundle.skip(place, f"A channel: {error}")


def write(conversations: Iterable[Conversation]) -> Iterator[str]:
    for number, each in enumerate(conversations):
        about = {
            **as_json(each.room),
            "user_id": each.user_id or None,
            "title": each.title or None,
            **as_json(each, "created_at"),
        }
        yield f"{',' if number else ''}\n    {{\n      {as_text(about)[1:-1]},\n"
        yield from listed("canvas", map(as_json, each.canvas), ",\n")
        yield from listed("sessions", map(as_json, each.threads), ",\n")
        yield from listed("messages", map(_message, each.turns), "\n    }")


def _message(turn: Turn) -> dict[str, Any]:
    unusual = (n for n, usual in Turn._field_defaults.items() if getattr(turn, n) != usual)
    return as_json(turn, *ALWAYS, *unusual) | ({"content": None} if turn.redacted else {})


def _room(channel: dict[str, Any]) -> Room:
    match channel:
        case {"name": str(name), "kind": "channel" | "dm" as kind, "shared": bool(shared)}:
            return Room(name, kind, shared)
    raise Invalid("It needs a name, a kind (channel or dm), and shared (true or false).")


def _turn(message: dict[str, Any]) -> Turn:
    fields = Turn._field_defaults | message
    if fields.get("role") not in ROLES:
        raise Invalid(f"A message's role is not one of {', '.join(ROLES)}.")
    # Guessing could show what was withheld, or give a guest's words to the person.
    if not all(isinstance(fields[name], bool) for name in FLAGS) or fields["hushes"] not in HUSHES:
        raise Invalid(f"A message's {', '.join(FLAGS)} must each be true or false.")
    offset, details = fields["utc_offset"], fields["details"]
    if not isinstance(details, dict | None) or not _are_calls(
        (details or {}).get("tool_calls", [])
    ):
        raise Invalid("A message's details are not an object with a list of tool_calls.")
    optional = {name: fields[name] for name in ("session", "user_id")}
    if not all(isinstance(value, str | None) for value in optional.values()):
        raise Invalid("A message's session or user_id is not text.")
    words: dict[str, Any] = {name: read_word(fields[name], name) for name in WORDS}
    return Turn(
        role=fields["role"],
        content=read_word(fields.get("content"), "content"),
        created_at=read_date(fields["created_at"]),
        details=details,
        position=whole_number(fields["position"]) or 0,
        run=whole_number(fields["run"]) or 0,
        utc_offset=offset if isinstance(offset, int) and abs(offset) < MINUTES_A_DAY else None,
        **{name: fields[name] for name in (*FLAGS, "hushes")},
        **words,
        **optional,
    )


def _are_calls(calls: object) -> bool:
    return isinstance(calls, list) and all(isinstance(call, dict) for call in calls)


def _thread(session: dict[str, Any]) -> Thread:
    get = session.get
    return Thread(
        thread=read_word(get("thread"), "thread"),
        summary=read_word(get("summary"), "summary"),
        summary_through=whole_number(get("summary_through")) or 0,
        starts_after=whole_number(get("starts_after")) or 0,
        task=read_word(get("task"), "task"),
        created_at=read_date(get("created_at")),
        updated_at=read_date(get("updated_at")),
    )
