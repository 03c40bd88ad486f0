"""Each test has a home folder of its own."""

import re
import shutil
import subprocess

import pytest

from buzzsite.key_location import default_key_file
from tests.support.server import Server


def installed(home, **settings):
    folders = {"HOME": home, "XDG_DATA_HOME": home / "data", "XDG_CONFIG_HOME": home / "config"}
    unset = {"BUZZSITE_DATA_DIR": "", "BUZZSITE_EMBEDDING_MODEL": "none"}
    return Server(home / "data" / "buzzsite", folders | unset | settings, only="web")


@pytest.mark.slow
def test_a_new_key_lies_apart_and_is_needed_by_a_copy_or_a_backup_of_the_data(tmp_path):
    first, second = installed(tmp_path / "first"), installed(tmp_path / "second")
    first.token("ada", "scout")
    key = tmp_path / "first/config/buzzsite/master.key"
    assert list(tmp_path.rglob("master.key")) == [key]
    assert (key.stat().st_mode & 0o777, key.parent.stat().st_mode & 0o777) == (0o600, 0o700)

    shutil.copytree(first.data_dir, second.data_dir)
    refused = second.run("export", "--owner=ada", "--agent=scout", check=False)
    assert f"{tmp_path}/second/config/buzzsite/master.key cannot be read" in refused.stderr
    assert list(tmp_path.rglob("master.key")) == [key]

    first.run("backup", tmp_path / "backup")
    shutil.copytree(key.parent, tmp_path / "second/config/buzzsite")
    second.run("restore", tmp_path / "backup", "--replace")
    assert "beside the data" not in second.run("doctor").stdout


@pytest.mark.slow
def test_a_key_beside_the_data_stays_until_its_owner_follows_the_advice(tmp_path):
    server = installed(tmp_path / "a home")
    server.data_dir.mkdir(parents=True)
    (key := server.data_dir / "master.key").write_text("the key of an earlier release")
    server.token("ada", "scout")
    with server:
        assert "lies beside the data" in server.log
    assert list(tmp_path.rglob("master.key")) == [key]

    [advice] = re.findall("`(.+)`", server.run("doctor").stdout)
    subprocess.run(["sh", "-c", advice], check=True)
    report = server.run("doctor").stdout
    assert f"from {tmp_path}/a home/config/buzzsite/master.key" in report
    assert "beside the data" not in report


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    return tmp_path


@pytest.mark.parametrize(
    ("keys", "data", "chosen", "used"),
    [
        ([], "data", False, "config"),
        ([], "data", True, "data"),
        (["config"], "data", True, "config"),
        (["config"], "other", True, "other"),
        (["config", "data"], "data", False, "data"),
    ],
)
def test_each_installation_finds_its_own_key(home, keys, data, chosen, used):
    for folder in keys:
        (home / folder / "buzzsite").mkdir(parents=True)
        (home / folder / "buzzsite/master.key").touch()
    found = default_key_file(home / data / "buzzsite", chosen=chosen)
    assert found == home / used / "buzzsite/master.key"


def test_the_key_lies_apart_where_the_platform_has_one_folder_for_both(home, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "data"))
    found = default_key_file(home / "data/buzzsite", chosen=False)
    assert found == home / ".config/buzzsite/master.key"


def test_a_folder_that_cannot_hold_the_key_is_named(tmp_path):
    (tmp_path / "config").touch()
    refused = installed(tmp_path).run("token", "--create", "--owner=ada", check=False)
    assert "cannot be made" in refused.stderr
    assert "BUZZSITE_MASTER_KEY_FILE" in refused.stderr
