"""Our Markdown export after an editor has had it, and archives as other programs pack them."""

import unicodedata

import pytest

from memories.errors import Invalid
from memories.exchange.exporters import render
from memories.exchange.formats.native_markdown import SIGNATURE
from memories.exchange.records import Bundle, Core, Entry, Room, Version
from tests.memories.exchange.reading import read, skipped_lines, texts, zip_of

ENTRIES = [Entry("Rows\n- daily"), Entry("Lives in Porto", "ana", channel=Room("help", "dm"))]
CORES = [Core((Version(1, "Be brief."),))]
EXPORT = b"".join(render(Bundle(entries=ENTRIES, cores=CORES), "markdown")).decode()


@pytest.mark.parametrize(
    "source",
    [
        pytest.param(EXPORT.removeprefix(SIGNATURE), id="first line deleted"),
        pytest.param(f"# My backup\n\n{EXPORT}", id="title added"),
        pytest.param(f"```markdown\n{EXPORT}```", id="in a code fence"),
        pytest.param(EXPORT.replace("\n- ", "\n* "), id="other bullets"),
        pytest.param(zip_of({"MEMORY.md": EXPORT}), id="zipped as the index"),
        pytest.param(zip_of({"MEMORY.md": "- [All](a.md)", "a.md": EXPORT}), id="zipped as a note"),
    ],
)
def test_an_altered_export_keeps_each_memory_with_its_person_and_channel(source):
    bundle = read(source)
    assert (bundle.entries, bundle.cores, bundle.skipped) == (ENTRIES, CORES, [])


def test_a_line_typed_into_an_export_is_reported():
    assert skipped_lines(read(f"Sings too\n{EXPORT}")) == [1]


def test_an_item_that_lost_its_bullet_stops_the_import():
    with pytest.raises(Invalid, match="line 15 has lost its bullet"):
        read(EXPORT.replace("- Lives", "Lives"))


def test_what_a_file_manager_leaves_in_an_archive_is_ignored():
    files = {"a/list.txt": "Rows", "a/Thumbs.db": b"\0", "a/desktop.ini": "[.ShellClassInfo]"}
    assert texts(read(zip_of(files))) == ["Rows"]


@pytest.mark.parametrize(
    "name",
    ["café".encode(), unicodedata.normalize("NFD", "café").encode(), "café".encode("cp437")],
    ids=["zip", "macOS", "Windows"],
)
def test_an_accented_file_name_gives_one_key_whatever_packed_it(name):
    # Python flags such a name as UTF-8 and these programs do not, so it is put in afterwards.
    blank = "Q" * len(name)
    files = {"MEMORY.md": "- [Coffee](café.md)", f"{blank}.md": "---\nname: Coffee\n---\nBlack"}
    bundle = read(zip_of(files).replace(blank.encode(), name))
    assert ([entry.key for entry in bundle.entries], bundle.skipped) == (["café"], [])
