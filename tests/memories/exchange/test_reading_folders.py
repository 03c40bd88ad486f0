import json

import pytest

from memories.errors import Invalid
from memories.exchange.importers import read_location
from tests.memories.exchange.reading import read, texts, utc, zip_of

PERSONA = "You are warm and blunt."


def test_a_workspaces_daily_notes_are_dated_and_its_persona_is_reported():
    files = {
        "MEMORY.md": "- Rows",
        "SOUL.md": PERSONA,
        "memory/2026-02-03.md": "- Dentist tomorrow.",
    }
    bundle = read(zip_of(files))
    assert [(e.text, e.created_at) for e in bundle.entries] == [
        ("Rows", None),
        ("Dentist tomorrow.", utc(2026, 2, 3)),
    ]
    assert [(str(s.place), "persona" in s.reason) for s in bundle.skipped] == [("SOUL.md", True)]


def test_a_persona_by_itself_becomes_core():
    bundle = read(PERSONA, "SOUL.md")
    assert (bundle.entries, [core.text for core in bundle.cores]) == ([], [PERSONA])


@pytest.mark.parametrize("folder", ["", "rules/", ".cursor/rules/", "shop/.cursor/rules/"])
def test_cursor_rules_need_no_index(folder):
    bundle = read(zip_of({f"{folder}a.mdc": "- Named exports.", f"{folder}b.mdc": "- No enums."}))
    assert [(e.text, e.kind) for e in bundle.entries] == [
        ("Named exports.", "instruction"),
        ("No enums.", "instruction"),
    ]


def test_of_a_repository_only_the_agents_files_are_read_each_for_its_own_folder(tmp_path):
    (tmp_path / "api").mkdir()
    files = {".cursorrules": "Be brief.", "api/AGENTS.md": "Use tabs.", "README.md": "A shop."}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    bundle = read_location(str(tmp_path))
    assert texts(bundle) == ["Be brief.", "In api/: Use tabs."]
    assert bundle.notes == ["These files were not imported: README.md."]


def test_a_topic_files_title_and_table_stay_with_its_memories():
    files = {
        "MEMORY.md": "- **[Ada](people/ada.md)** – a friend",
        "people/ada.md": "# Ada\n- Vegan\n\n| Pet | Age |\n|-|-|\n| Rex | 3 |",
    }
    assert texts(read(zip_of(files))) == ["Ada: Vegan", "Ada: Pet: Rex; Age: 3"]


def test_a_saved_chat_among_notes_is_reported():
    bundle = read(zip_of({"MEMORY.md": "Rows", "chat.md": "user: Hi\nassistant: I have no oven."}))
    assert (texts(bundle), [str(s.place) for s in bundle.skipped]) == (["Rows"], ["chat.md"])


def test_files_beside_an_export_are_named():
    files = {"memories.json": json.dumps([{"conversations_memory": "Rows"}]), "projects.json": "[]"}
    assert read(zip_of(files)).notes == ["These files were not imported: projects.json."]


def test_two_projects_memories_are_not_mixed():
    with pytest.raises(Invalid, match="one at a time"):
        read(zip_of({"a/MEMORY.md": "Rows", "b/MEMORY.md": "Sings"}))
