import json

from memories.exchange.importers import read_files, read_location
from tests.memories.exchange.reading import read, skipped_lines, texts, utc, zip_of

FOLDER = {
    "MEMORY.md": "# Index\n- [Tests](tests.md) — how to test\n- [Gone](gone.md)\n- Uses zsh\n",
    "tests.md": "---\nname: Tests\ndescription: Rule: no mocks\ntype: feedback\n---\n\n"
    "Use a real database.\n\n**Why:** mocks hid a bug.\n",
    "people/team.md": "- Ines leads design\n",
}


def test_mem0_records_keep_their_user_dates_and_metadata():
    record = {
        "id": "7",
        "memory": "Allergic to kiwi",
        "user_id": "ana",
        "metadata": {"source": "chat"},
        "categories": ["health"],
        "created_at": "2024-07-20T01:00:00-07:00",
        "updated_at": None,
    }
    for document in ({"results": [record]}, [record]):
        [entry] = read(document).entries
        assert (entry.text, entry.user_id, entry.topics) == ("Allergic to kiwi", "ana", ("health",))
        assert (entry.metadata, entry.created_at) == ({"source": "chat"}, utc(2024, 7, 20, 8))


def test_a_bad_json_record_is_reported_with_its_line():
    bundle = read('[\n{"memory": "a { b", "metadata": {}},\n\n{"memory": ""},\n{"memory": [1]}]')
    assert (texts(bundle), skipped_lines(bundle)) == (["a { b"], [4, 5])


def test_openmemory_leaves_deleted_memories_behind_and_paused_ones_out_of_recall():
    export = {
        "apps": [{"id": "a1", "name": "cursor"}],
        "memories": [
            {"content": state.title(), "state": state, "app_id": "a1", "user_id": "row-1"}
            for state in ("active", "paused", "archived", "deleted")
        ],
    }
    bundle = read(zip_of({"memories.json": json.dumps(export), "memories.jsonl.gz": b"\x1f\x8b"}))
    assert [(e.text, e.state, e.app, e.user_id) for e in bundle.entries] == [
        ("Active", "active", "cursor", ""),
        ("Paused", "archived", "cursor", ""),
        ("Archived", "archived", "cursor", ""),
    ]
    assert ["deleted" in skipped.reason for skipped in bundle.skipped] == [True]


def test_claudes_three_parts_are_all_read():
    account = {
        "conversations_memory": "**Work context**\n\nRuns a bakery.\n\n*Recent months*\n\nHired.",
        "project_memories": {"p1": "The oven is gas."},
        "memory_files": [{"path": "/a.md", "content": "- Up at 4", "updated_at": "2025-02-01"}],
    }
    bundle = read(zip_of({"data/memories.json": json.dumps([account]), "data/users.json": "[]"}))
    assert texts(bundle) == ["Runs a bakery.", "Hired.", "The oven is gas.", "Up at 4"]
    assert bundle.entries[-1].updated_at == utc(2025, 2, 1)


def test_a_team_export_of_claude_never_mixes_its_accounts():
    team = [{"account_uuid": name, "conversations_memory": f"Is {name}"} for name in ("x", "y")]
    assert [(e.user_id, e.text) for e in read(team).entries] == [("x", "Is x"), ("y", "Is y")]


def test_each_fact_of_the_mcp_graph_names_its_subject():
    nodes = [
        {
            "type": "entity",
            "name": "Ada",
            "entityType": "person",
            "observations": ["Rows", "Sings"],
        },
        {"type": "entity", "name": "Acme", "entityType": "company", "observations": []},
        {"type": "relation", "from": "Ada", "to": "Acme", "relationType": "works_at"},
        {"type": "relation", "from": "Ada"},
    ]
    bundle = read("\n".join(map(json.dumps, nodes)), "memory.json")
    assert texts(bundle) == ["Ada: Rows", "Ada: Sings", "Acme: company", "Ada works at Acme"]
    assert skipped_lines(bundle) == [4]


def test_a_snapshots_slugs_become_keys_and_core():
    entries = [
        {"slug": "core", "body": "See [[mem/ops/deploy]]."},
        {"slug": "mem/ops/deploy", "body": "Tuesdays only."},
        {"slug": "Mem/Bad", "body": "x"},
    ]
    bundle = read({"format": "buzz-agent-snapshot", "version": 1, "memory": {"entries": entries}})
    assert [core.text for core in bundle.cores] == ["See [[mem/ops/deploy]]."]
    assert [(e.key, e.text) for e in bundle.entries] == [("mem/ops/deploy", "Tuesdays only.")]
    assert len(bundle.skipped) == 1


def test_a_memory_folder_reads_the_same_from_disk_a_zip_or_an_upload(tmp_path):
    (tmp_path / "people").mkdir()
    for name, text in FOLDER.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    archive = {f"memory/{name}": text for name, text in FOLDER.items()} | {"__MACOSX/._x.md": "\0"}
    upload = {name: text.encode() for name, text in FOLDER.items()}
    for bundle in (read_location(str(tmp_path)), read(zip_of(archive)), read_files(upload)):
        assert [(e.text, e.key, e.kind) for e in bundle.entries] == [
            ("Uses zsh", "", "fact"),
            ("Ines leads design", "", "fact"),
            ("Use a real database.\n\n**Why:** mocks hid a bug.", "tests", "instruction"),
        ]
        assert [str(skipped.place) for skipped in bundle.skipped] == ["MEMORY.md, line 3"]
