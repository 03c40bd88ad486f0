"""An import undoes no correction and takes no cut file, and an export replaces no other file."""

from pathlib import Path

import pytest
from django.core.management import CommandError

from memories.errors import Invalid
from memories.exchange.exporters import FORMATS
from tests.memories.exchange.moving import bring, command, held, take
from tests.memories.exchange.reading import read

RELEASED = Path(__file__).parents[2] / "released" / "0.1.0"


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("also", [{}, {"key": "home"}])
def test_an_old_export_does_not_bring_back_a_corrected_text(api, agent, format, also):
    saved = api.save("I live in Porto.")
    export = take(agent, format)
    api.patch(f"memories/{saved['id']}/", {"text": "I live in Lyon."})
    api.patch(f"memories/{saved['id']}/", {"text": "I live in Ghent.", **also})
    [skipped] = bring(agent, export).skipped
    assert "earlier version" in skipped.reason
    assert api.texts() == ["I live in Ghent."]


def test_a_text_said_anew_or_under_another_key_is_still_imported(api, agent):
    for old in ("I live in Porto.", "The build is green."):
        saved = api.save(old, observed_at="2024-01-01T00:00:00Z")
        changes = {"text": f"Not so: {old}", "observed_at": "2024-06-01T00:00:00Z"}
        api.patch(f"memories/{saved['id']}/", changes)
    assert len(bring(agent, "i live in  porto.").skipped) == 1
    anew = {"text": "I live in Porto.", "observed_at": "2025-01-01"}
    assert not bring(agent, [anew, {"text": "The build is green.", "key": "ci"}]).skipped
    assert len(api.texts()) == 4


@pytest.mark.parametrize("format", ["csv", "markdown"])
def test_an_export_cut_anywhere_is_refused(agent, format):
    bring(agent, [{"text": f"Fact {n}\n<!-- end of export -->\nend"} for n in range(4)])
    whole = take(agent, format)
    bundle = read(whole)
    assert (len(bundle.entries), bundle.skipped, bundle.notes) == (4, [], [])
    first = whole.index(b"\n") + 1
    line_ends = [at + 1 for at in range(first - 1, len(whole) - 1) if whole[at] == 10]
    for end in (*line_ends, *range(first, len(whole) - 2, 37)):
        with pytest.raises(Invalid, match=r"cut off|lost its"):
            read(whole[:end])
    with pytest.raises(Invalid, match="cut off"):
        read(
            whole
            + whole[: line_ends[-3 if format == "markdown" else -4]].removeprefix(b"\xef\xbb\xbf")
        )


def test_a_table_may_be_sorted_and_thinned_in_a_spreadsheet(agent):
    bring(agent, [{"text": f"Fact {n}", "created_at": f"2024-01-0{n}"} for n in (1, 2, 3)])
    header, first, _, last = take(agent, "csv").splitlines(keepends=True)
    assert [entry.text for entry in read(header + last + first).entries] == ["Fact 3", "Fact 1"]


@pytest.mark.parametrize("name", ["export.csv", "export.md"])
def test_a_released_export_has_no_end_mark_and_still_imports(agent, name):
    assert not bring(agent, (RELEASED / name).read_bytes()).skipped
    expected = read((RELEASED / "export.json").read_bytes()).entries
    assert set().union(*held(agent).values()) == {entry.text for entry in expected}


@pytest.mark.parametrize(
    "content", [b"a master key", b"SQLite format 3\0\xff", b'{"a": 1}', b"text\n"]
)
def test_an_export_replaces_no_other_file(agent, tmp_path, content):
    (file := tmp_path / "precious").write_bytes(content)
    (link := tmp_path / "link.json").symlink_to(file)
    for path in (file, link):
        with pytest.raises(CommandError, match="is not an export"):
            command("export", agent, f"--to={path}")
    assert file.read_bytes() == content


@pytest.mark.parametrize("format", FORMATS)
def test_an_export_replaces_an_earlier_one(api, agent, tmp_path, format):
    for text in ("Apples", "Bridges"):
        api.save(text)
        command("export", agent, f"--to={tmp_path / 'out'}", f"--format={format}")
    assert "Bridges" in (tmp_path / "out").read_text()


def test_an_export_says_that_it_left_out_workspace_files(api, agent, capsys):
    api.put("workspace/plan.md", {"text": "A plan"})
    api.for_user("ana").put("workspace/plan.md", {"text": "Hers"})
    assert "workspace" not in api.send("GET", "export/")["Buzzsite-Notice"]
    notice = api.send("GET", "export/", format="csv")["Buzzsite-Notice"]
    assert "Left out 1 workspace file." in notice
    command("export", agent, "--format=markdown")
    assert "Left out 2 workspace files." in capsys.readouterr().err
