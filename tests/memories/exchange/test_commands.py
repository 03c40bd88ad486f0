import errno
import json
import stat

import pytest
from django.core.management import CommandError

from memories.errors import Invalid
from memories.exchange.exporters import write_private
from tests.memories.exchange.moving import bring, command, held


def test_import_reports_counts_lines_and_reasons(agent, tmp_path, capsys):
    bring(agent, "Rows")
    (tmp_path / "a.csv").write_text("text,kind\nRows,\nSings,\nPaints,hobby\n")
    command("import", agent, tmp_path / "a.csv")
    report = capsys.readouterr().out
    assert "1 added, 1 already known, 1 skipped" in report
    assert "line 4: Its kind is 'hobby'" in report


def test_a_large_import_stops_at_the_cap_and_shows_progress_once_it_is_raised(
    agent, tmp_path, capsys
):
    (tmp_path / "a.txt").write_text("".join(f"Fact {number}\n" for number in range(1100)))
    with pytest.raises(CommandError, match=r"by 900.*--raise-cap"):
        command("import", agent, tmp_path / "a.txt")
    command("import", agent, tmp_path / "a.txt", "--raise-cap", "--json")
    printed = capsys.readouterr()
    assert "1,000 of 1,100" in printed.err
    assert json.loads(printed.out)["added"] == len(held(agent)[""]) == 1100


def test_a_missing_file_is_named(agent, tmp_path):
    with pytest.raises(CommandError, match=r"nothing\.json: No such file"):
        command("import", agent, tmp_path / "nothing.json")


def test_export_prints_only_the_export_on_stdout_and_warns_of_plaintext(agent, capsys):
    bring(agent, "text,user_id\nMine,\nHers,ana\n")
    command("export", agent)
    printed = capsys.readouterr()
    assert [book["user_id"] for book in json.loads(printed.out)["notebooks"]] == [None, "ana"]
    assert "plaintext" in printed.err


def test_exported_files_are_private_even_if_they_were_there_before(agent, tmp_path):
    bring(agent, "Rows")
    (tmp_path / "old.csv").touch()
    (tmp_path / "old.csv").chmod(0o644)
    for to in (tmp_path / "old.csv", tmp_path / "new.json", f"sqlite:///{tmp_path}/new.db"):
        command("export", agent, f"--to={to}")
    assert [stat.S_IMODE(file.stat().st_mode) for file in tmp_path.iterdir()] == [0o600] * 3
    assert (tmp_path / "old.csv").read_text("utf-8-sig").startswith("text,key,")


def test_an_export_that_fails_leaves_the_earlier_one_whole(tmp_path):
    def until_the_disk_is_full():
        yield b"half"
        raise OSError(errno.ENOSPC, "No space left on device")

    (earlier := tmp_path / "backup.json").write_text(whole := '{"format": "buzzsite-export"}')
    with pytest.raises(Invalid, match="No space left"):
        write_private(earlier, until_the_disk_is_full())
    assert [file.read_text() for file in tmp_path.iterdir()] == [whole]


@pytest.mark.parametrize("user_id", ["", "nobody"])
def test_a_wrong_user_id_exports_nothing(agent, user_id, capsys):
    bring(agent, "Rows")
    with pytest.raises(CommandError):
        command("export", agent, f"--user-id={user_id}")
    assert not capsys.readouterr().out
