"""Finds words in all that an owner may read, whether or not any agent would still recall it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import OuterRef, Q, QuerySet, Subquery, TextChoices

from memories.access import agents_of, channels_seen_by, memories_of
from memories.errors import Unreadable
from memories.models import CoreVersion, Notebook, Owner, Revision, Source
from memories.recall.scanning import scan
from memories.text.literal import Words, strings_in
from sessions_app.models import CanvasVersion, Message, Role, Session, TaskNote, WorkspaceFile

# Of each place. All of them together must fit in one form.
MOST_SHOWN = 75
# SQLite takes only so many parameters.
MOST_GROUPED = 20_000


class Place(TextChoices):
    MEMORY = "memory", "Memories"
    VERSION = "version", "Earlier versions of memories"
    EVIDENCE = "evidence", "Words that a memory cites"
    MESSAGE = "message", "Messages"
    TITLE = "title", "Titles of conversations"
    SUMMARY = "summary", "Summaries"
    CORE = "core", "Core"
    CANVAS = "canvas", "Canvases"
    TASK = "task", "Task notes"
    FILE = "file", "Files"
    INSTRUCTIONS = "instructions", "Instructions"


VERSIONED = (Place.CORE, Place.CANVAS)


@dataclass(frozen=True)
class Shelf:
    """Where one kind of text lies, and how it is opened."""

    rows: QuerySet[Any]
    names: tuple[str, ...]
    keyed_by: str
    holders: QuerySet[Any]
    related: tuple[str, ...] = ()
    # A document loses only the lines that hold the words, so they must share one.
    by_line: bool = False


@dataclass(frozen=True)
class Hit:
    place: Place
    row: Any
    # All of a record, or those lines of a document that hold the words.
    text: str
    by_line: bool
    may_erase: bool
    # For core and a canvas: how many versions hold the words. `row` is the latest of them.
    versions: int

    @property
    def token(self) -> str:
        """It names the version too, so that agreeing erases only what was shown."""
        version = getattr(self.row, "latest", getattr(self.row, "version", 0))
        return f"{self.place}:{self.row.pk}:{version}"


@dataclass(frozen=True)
class Group:
    place: Place
    count: int
    hits: list[Hit]


@dataclass(frozen=True)
class Findings:
    groups: list[Group]
    unreadable: int

    def __iter__(self) -> Iterator[Hit]:
        return (hit for group in self.groups for hit in group.hits)


def find_everywhere(owner: Owner, words: Words) -> Findings:
    shelves, ids, unreadable = _shelves(owner), {}, 0
    for place, shelf in shelves.items():
        holds = words.share_a_line if shelf.by_line else words.are_in
        found = scan(shelf.rows, shelf.names, holds, keyed_by=shelf.keyed_by, holders=shelf.holders)
        ids[place], unreadable = found.ids, unreadable + found.unreadable

    # What goes with a memory or a message that is itself a hit is not listed beside it.
    covered = {*ids[Place.MEMORY], *ids[Place.MESSAGE]}
    for place, parents in {
        Place.VERSION: ["memory"],
        Place.EVIDENCE: ["memory", "message_id"],
    }.items():
        rows = _in_order(shelves[place].rows, ids[place], *parents)
        ids[place] = [pk for pk, *of in rows if covered.isdisjoint(of)]
    versions: dict[str, int] = {}
    for place in VERSIONED:
        documents: dict[str, list[str]] = {}
        for pk, parent in _in_order(shelves[place].rows, ids[place], shelves[place].keyed_by):
            documents.setdefault(parent, []).append(pk)
        ids[place] = [each[0] for each in documents.values()]
        versions |= {each[0]: len(each) for each in documents.values()}

    groups = []
    for place, shelf in shelves.items():
        loaded = _load(place, shelf, ids[place][:MOST_SHOWN])
        hits = [
            Hit(place, row, text, shelf.by_line, _may_erase(owner, place, row), versions.get(pk, 1))
            for pk in ids[place][:MOST_SHOWN]
            if (row := loaded.get(UUID(pk))) and (text := _matching_text(row, shelf, words))
        ]
        if hits:
            groups.append(Group(place, len(hits) + len(ids[place][MOST_SHOWN:]), hits))
    return Findings(groups, unreadable)


def _shelves(owner: Owner) -> dict[Place, Shelf]:
    agents, channels, memories = agents_of(owner), channels_seen_by(owner), memories_of(owner)
    keys = ("wrapped_key", "master_id")
    notebooks = Notebook.objects.filter(agent__owner=owner).only(*keys)
    rooms = channels.only(*keys)
    whose, where = ("notebook__agent", "notebook__account"), ("channel__account__owner",)
    of_memory = tuple(f"memory__{path}" for path in whose)
    # Another member's agent keeps its tools' results, and its summary, to itself.
    messages = Message.objects.filter(
        Q(in_history=True) | Q(agent__in=agents), channel__in=channels
    )

    def of_notebooks(rows: QuerySet[Any], *names: str, also: tuple[str, ...] = ()) -> Shelf:
        own = rows.filter(notebook__in=notebooks.values("pk"))
        return Shelf(own, names, "notebook", notebooks, whose + also, by_line=True)

    def of_memories(rows: QuerySet[Any], *names: str) -> Shelf:
        own = rows.filter(memory__account__owner=owner)
        return Shelf(own, names, "memory__notebook", notebooks, of_memory)

    return {
        Place.MEMORY: Shelf(
            memories,
            ("text", "key", "topics", "metadata"),
            "notebook",
            notebooks,
            (*whose, "channel"),
        ),
        Place.VERSION: of_memories(Revision.objects.all(), "text", "topics"),
        Place.EVIDENCE: of_memories(Source.objects.all(), "evidence"),
        Place.MESSAGE: Shelf(messages, ("content", "details"), "channel", rooms, (*where, "agent")),
        Place.TITLE: Shelf(
            channels.exclude(sealed_title=b""), ("title",), "pk", rooms, ("account__owner",)
        ),
        Place.SUMMARY: Shelf(
            Session.objects.filter(agent__in=agents, channel__in=channels),
            ("summary",),
            "channel",
            rooms,
            (*where, "agent"),
            by_line=True,
        ),
        Place.CORE: of_notebooks(CoreVersion.objects.all(), "text"),
        Place.CANVAS: Shelf(
            CanvasVersion.objects.filter(channel__in=channels),
            ("text",),
            "channel",
            rooms,
            where,
            by_line=True,
        ),
        Place.TASK: of_notebooks(TaskNote.objects.all(), "text", also=("session__channel",)),
        Place.FILE: of_notebooks(WorkspaceFile.objects.all(), "path", "text"),
        Place.INSTRUCTIONS: Shelf(
            agents,
            ("instructions", "learning_instructions"),
            "pk",
            agents,
            ("owner",),
            by_line=True,
        ),
    }


def _load(place: Place, shelf: Shelf, ids: Sequence[str]) -> dict[UUID, Any]:
    """By the ids that the scan found alone: with the shelf's filter, SQLite reads it all again."""
    table = shelf.rows.model.objects
    rows = table.select_related(*shelf.related)
    if place in VERSIONED:
        siblings = table.filter(**{shelf.keyed_by: OuterRef(shelf.keyed_by)}).order_by("-version")
        rows = rows.annotate(latest=Subquery(siblings.values("version")[:1]))
    return rows.in_bulk(ids)


def _in_order(rows: QuerySet[Any], ids: Sequence[str], *columns: str) -> list[tuple[str, ...]]:
    found = rows.filter(pk__in=ids[:MOST_GROUPED]).values_list("pk", *columns)
    by_id = {str(row[0]): tuple(map(str, row)) for row in found}
    return [by_id[pk] for pk in ids if pk in by_id]


def _matching_text(row: Any, shelf: Shelf, words: Words) -> str:
    """Empty if it has changed since it was scanned, or is a message that is being erased."""
    parts: list[str] = []
    for name in shelf.names:
        with suppress(Unreadable):
            parts += filter(None, strings_in(getattr(row, name)))
    if shelf.by_line:
        return words.lines_of("\n".join(parts))
    # A key, topics or details come along only when the text itself does not explain the hit.
    return next(filter(words.are_in, (*parts[:1], "\n".join(parts))), "")


def _may_erase(owner: Owner, place: Place, row: Any) -> bool:
    """In another's channel, only their own words to their own agent, and that agent's."""
    if place not in (Place.MESSAGE, Place.CANVAS, Place.TITLE):
        return True
    if (row if place == Place.TITLE else row.channel).account.owner_id == owner.pk:
        return True
    is_hosted = place == Place.MESSAGE and row.agent and row.agent.owner_id == owner.pk
    return bool(is_hosted and (row.by_person or row.role != Role.USER))
