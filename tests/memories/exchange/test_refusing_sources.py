import json
import struct
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memories.errors import Refusal, TooLarge
from memories.exchange.importers import read_location
from memories.exchange.screening import screen
from memories.limits import IMPORT_BYTES
from tests.memories.exchange.reading import read, texts, zip_of

RUSSIAN = "Любит зелёный чай без сахара"
WRONG = {
    "empty": (b" \n", "", "empty"),
    "pdf": (b"%PDF-1.7 ...", "a.pdf", "a PDF"),
    "binary": (bytes(range(256)), "", "binary"),
    "login page": ("<!DOCTYPE html><p>Sign in", "memories.json", "web page"),
    "program": ("import os\n", "setup.py", r"\.py files"),
    "workbook": (zip_of({"[Content_Types].xml": ""}), "a.xlsx", "Save it as CSV"),
    "database": (b"SQLite format 3\x00", "a.db", "buzzsite import"),
    "other json": ({"name": "app"}, "", "not a known export"),
    "transcript": ([{"role": "user", "content": "hi"}], "", "not a known export"),
    "later export": ({"format": "buzzsite-export", "version": 3}, "", "Upgrade"),
    "cut json": ('{"results": [\n{"memory": "Lik', "", "cut off at line 2"),
    "cut json lines": ('{"memory": "a"}\n{"memory":', "", "cut off at line 2"),
    "broken json": ('[{"memory": "a"}\n {"memory": "b"}]', "", "broken at line 2"),
    "trailing comma": ('[{"memory": "a"},]', "", "remove the comma"),
    "python repr": ("{'results': []}", "", "double quotes"),
    "deep json": ("[" * 100_000, "", "64 deep"),
    "endless lines": ("a\n" * 2_000_001, "", "2,000,000 lines"),
    "cut quote": ('text,kind\na,fact\n"Lik', "a.csv", "line 3 is never closed"),
    "cut row": ("text,kind\na,fact\nLik", "a.csv", "cut off: line 3"),
    "cut character": ("Zoë and Zoë".encode()[:-1], "", "cut off"),
    "no text column": ("name,age\nAda,36\n", "a.csv", "no column named text"),
    "other code page": (RUSSIAN.encode("cp1251"), "", "name its encoding"),
    "mixed encodings": ("Zoë é ü\n".encode() + b"caf\xe9 au lait", "", "not whole UTF-8"),
    "a little of another code page": ("Likes tea\nЛюбит чай".encode("cp1251"), "", "encoding"),
    "cut zip": (zip_of({"memories.json": "[]"})[:-10], "a.zip", "cut off or damaged"),
    "other zip": (zip_of({"a.png": "", "b.png": ""}), "a.zip", "memories.json"),
    "no chats": (zip_of({"conversations.json": "[]", "user.json": "{}"}), "", "right account"),
    "zips in a zip": (zip_of({"Chats.zip": "", "report.html": ""}), "", "other ZIP archives"),
    "bzip2 zip": (zip_of({"memories.json": "[]"}, zipfile.ZIP_BZIP2), "", "compression"),
}


@pytest.mark.parametrize("what", WRONG)
def test_a_wrong_source_is_refused_with_the_cause(what):
    source, name, cause = WRONG[what]
    with pytest.raises(Refusal, match=cause):
        read(source, name)


def test_a_named_encoding_settles_another_code_page():
    assert texts(read(RUSSIAN.encode("cp1251"), encoding="cp1251")) == [RUSSIAN]


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (tmp_path / "big.txt").open("wb") as file:
        file.truncate(IMPORT_BYTES + 1)
    with pytest.raises(TooLarge, match="100 MiB"):
        read_location(file.name)


@pytest.mark.parametrize(("declared", "cause"), [(IMPORT_BYTES + 1, "100 MiB"), (10, "damaged")])
def test_a_zip_is_never_inflated_past_the_size_it_declares(declared, cause):
    archive = bytearray(zip_of({"memories.json": " " * 100_000}))
    struct.pack_into("<I", archive, archive.index(b"PK\x01\x02") + 24, declared)
    with pytest.raises(Refusal, match=cause):
        read(bytes(archive))


NAMES = """memory text content results memories state topics created_at metadata user_id type name
observations entities relations conversations_memory project_memories memory_files path entries
slug body notebooks core revisions version channel apps"""
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(NAMES.split()), inner, max_size=4)
    ),
)
FRAMES = [
    lambda value: value,
    lambda value: [{"memory": "a"}, value, {"memory": "b", "topics": value, "created_at": value}],
    lambda value: [{"type": "entity", "name": "a", "observations": value, "entityType": value}],
    lambda value: [{"project_memories": value, "memory_files": [value]}],
    lambda value: {"format": "buzz-agent-snapshot", "version": 1, "memory": value},
    lambda value: {
        "format": "buzzsite-export",
        "version": 1,
        "notebooks": [{"core": value, "memories": [{"text": "a", "revisions": value}]}],
    },
]
SOURCES = (
    st.binary()
    | st.text('text,;"[]-#`1/\n\r\t :')
    | st.builds(lambda frame, value: json.dumps(frame(value)), st.sampled_from(FRAMES), VALUES)
)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(SOURCES, st.sampled_from(["", "a.csv", "MEMORY.md"]))
def test_any_source_is_either_refused_or_read_into_storable_text(source, name):
    try:
        bundle = screen(read(source, name))
    except Refusal as refusal:
        assert refusal.status in (400, 413)
    else:
        assert all(text.strip() and "\0" not in text for text in texts(bundle))
