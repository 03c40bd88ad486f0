"""What is exported comes back equal, whatever its text."""

import csv
import io
import json

import pytest
from django.db import transaction
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from memories.access import OPERATOR
from memories.actions.agents import create_agent
from memories.actions.cap import archive
from memories.actions.channels import open_channel
from memories.actions.core import write_core
from memories.actions.notebooks import open_notebook
from memories.actions.remember import remember
from memories.actions.revise import revise
from memories.exchange.exporters import render
from memories.exchange.records import Bundle, Entry, Room
from memories.models import Kind, Memory, Origin, Reason
from memories.text.credentials import find_credential
from tests.memories.exchange.moving import bring, stored, take
from tests.memories.exchange.reading import read, utc
from tests.support.api import Api

ANY = st.characters(codec="utf-8", exclude_characters="\0")
AWKWARD = st.sampled_from(
    [*"\r\n\t \"',;|=+-@\\<>[]#&`\ufeff\x1a\x85\u2028", "\r\n", "-->", "&#13;"]
)
TEXT = (
    st.lists(ANY | AWKWARD, min_size=1, max_size=12)
    .map("".join)
    .filter(lambda text: text.strip() and not find_credential(text))
)
NAME = TEXT.filter(lambda text: not any(c < " " or c == "\x7f" for c in text))
SAVES = st.fixed_dictionaries(
    {
        "user_id": st.sampled_from(["", "ana", "Ana ☃"]),
        "room": st.sampled_from(
            [None, None, Room("ops"), Room("ü", "dm"), Room("all", shared=True)]
        ),
        "text": TEXT | st.just("Same"),
        "edit": st.none() | TEXT | st.just("Same"),
        "core": st.none() | TEXT,
        "fate": st.sampled_from(["active", "active", "pending", "archived"]),
        "attributes": st.fixed_dictionaries(
            {},
            optional={
                "key": NAME | st.just("k"),
                "kind": st.sampled_from(Kind.values),
                "app": NAME,
                "topics": st.lists(NAME, max_size=3),
                "pinned": st.booleans(),
                "shareable": st.booleans(),
                "metadata": st.dictionaries(TEXT, TEXT | st.integers() | st.none(), max_size=2),
                "origin": st.sampled_from(Origin),
            },
        ),
    }
)
PROPERTY = settings(
    derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)


def live(agent, user_id, room, text, edit, core, fate, attributes):
    notebook = open_notebook(actor=OPERATOR, agent=agent, user_id=user_id)
    at = {"actor": OPERATOR, "notebook": notebook}
    channel = room and open_channel(**at, name=room.name, kind=room.kind, shared=room.shared)[0]
    hold = Reason.REVIEW if fate == "pending" else None
    memory = remember(**at, text=text, channel=channel, hold=hold, **attributes).memory
    if edit:
        revise(actor=OPERATOR, memory=memory, text=edit)
    if fate == "archived":
        archive(OPERATOR, Memory.objects.filter(pk=memory.pk), Reason.STALE)
    if core:
        write_core(**at, text=core)


def columns(row, *names):
    """Every column that is not an id, a ciphertext or derived from one, and then `names`."""
    derived = ("id", "sealed_", "vector", "changed", "text_digest", "key_digest")
    fields = [f.name for f in row._meta.fields if not (f.is_relation or f.name.startswith(derived))]
    return {name: getattr(row, name) for name in (*fields, *names)}


def contents(agent):
    """Read from the tables, so that a column which the export forgets cannot go unseen."""
    memories = [
        columns(memory, "text", "key", "topics", "metadata")
        | {
            "user_id": memory.notebook.user_id,
            "channel": (room := memory.channel) and (room.name, room.kind, room.shared),
            "replaces": memory.replaces and memory.replaces.created_at,
            "revisions": [columns(earlier, "text", "topics") for earlier in memory.revisions.all()],
        }
        for memory in stored(agent)
    ]
    cores = {
        notebook.user_id: [columns(core, "text") for core in notebook.core_versions.all()]
        for notebook in agent.notebooks.all()
    }
    return memories, cores


def save(text, fate="active", edit=None, **attributes):
    rest = {"user_id": "", "room": None, "core": None, "attributes": attributes}
    return {"text": text, "fate": fate, "edit": edit, **rest}


@pytest.mark.exhaustive
@settings(PROPERTY, max_examples=25)
@given(saves=st.lists(SAVES, min_size=1, max_size=6))
@example(saves=[save("Deep", metadata=json.loads('{"a":' * 64 + "1" + "}" * 64))])
@example(saves=[save("Now", key="k"), save("Proposed", "pending", key="k")])
@example(saves=[save("Twin"), save("Other", edit="Twin"), save("More", edit="Twin", key="k")])
def test_export_then_import_gives_an_equal_notebook(agent, stranger, saves):
    with transaction.atomic():
        for one in saves:
            live(agent, **one)
        copy = create_agent(actor=OPERATOR, owner=stranger, name="copy")
        export = take(agent)
        assert not bring(copy, export).skipped
        assert contents(copy) == contents(agent)
        assert bring(copy, export).totals["known"] == len(stored(agent))
        assert contents(copy) == contents(agent)
        transaction.set_rollback(True)


ENTRIES = st.builds(
    Entry,
    text=TEXT,
    user_id=st.just("") | NAME,
    key=st.just("") | NAME,
    app=st.just("") | NAME,
    state=st.sampled_from(["active", "pending", "archived"]),
    channel=st.none() | st.builds(Room, NAME),
    topics=st.lists(NAME, max_size=3, unique=True).map(tuple),
    pinned=st.booleans(),
    created_at=st.just(utc(2025, 3, 4)),
)


@pytest.mark.parametrize("format", ["csv", "markdown"])
@settings(PROPERTY, max_examples=100)
@given(entry=ENTRIES)
def test_csv_and_markdown_come_back_unchanged_and_in_scope(format, entry):
    assert read(b"".join(render(Bundle(entries=[entry]), format))).entries == [entry]


@pytest.mark.parametrize(
    "text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", " =1", "＝1", "'=1"]
)
def test_no_csv_cell_can_run_as_a_formula(text):
    entry = Entry(text, user_id="=u", key="@k", app="+a", topics=("-t",), channel=Room("=c"))
    export = b"".join(render(Bundle(entries=[entry]), "csv"))
    [row] = csv.DictReader(io.StringIO(export.decode("utf-8-sig"), newline=""))
    for column in ("text", "user_id", "key", "app", "topics", "channel"):
        assert row[column].startswith("'")
    assert read(export).entries == [entry]


def test_markdown_shows_markup_as_text():
    entry = Entry("![x](http://x.example)\n\n# <script>", key="--><img>")
    html = MarkdownIt().render(b"".join(render(Bundle(entries=[entry]), "markdown")).decode())
    assert "![x](http://x.example)" in html
    assert "<img" not in html
    assert "<script" not in html


def test_a_snapshot_holds_valid_slugs_and_nothing_that_would_gain_reach(agent):
    bring(
        agent,
        "text,key,channel,state,user_id\nA,mem/ops/day,,,\nB,Café Hours!,,,\nC,core,,,\nD,,,,\n"
        "Scoped,,dm,,\nPending,,,pending,\nAna's,,,,ana\n",
    )
    export = take(agent, "buzz")
    memory = json.loads(export)["memory"]
    unkeyed = stored(agent, key_digest="", channel=None, state="active", account__user_id="")[0]
    assert {entry["slug"]: entry["body"] for entry in memory["entries"]} == {
        "mem/ops/day": "A",
        "mem/cafe-hours": "B",
        "mem/core": "C",
        f"mem/{unkeyed.pk}": "D",
    }
    assert memory["level"] == "everything"
    assert not read(export).skipped


def test_a_snapshot_of_nothing_has_no_entries(agent):
    assert json.loads(take(agent, "buzz"))["memory"] == {"level": "none"}


def test_a_teammates_channel_is_not_taken_for_ones_own_of_that_name(api, owner, teammate):
    theirs, mine = Api(teammate, "pilot").chat("general").channel, api.chat("general").channel
    Api(teammate).put(f"channels/{theirs}/people/owner/")
    Api(owner).put(f"channels/{theirs}/agents/scout/")
    api.save("For their room.", scope="channel", channel=theirs)
    export = take(api.agent)
    assert bring(api.agent, export).totals["added"] == 0

    heir = Api(owner, "heir")
    Api(owner).put(f"channels/{mine}/agents/heir/")
    bring(heir.agent, export)
    [memory] = stored(heir.agent)
    assert (memory.channel.name, memory.channel.account.owner) == ("teammate/general", owner)
