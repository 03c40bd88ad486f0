import re
import socket
import stat
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.support.server import Server, free_port


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """A first start with no model hub, from a folder of files that are named like libraries."""
    folder = tmp_path_factory.mktemp("first-start")
    for library in ("uvicorn", "argparse", "numpy"):
        (folder / f"{library}.py").write_text("raise SystemExit('The wrong one was imported.')")
    offline = {"HF_HOME": folder / "models", "HF_HUB_CACHE": folder / "models"}
    offline["HF_ENDPOINT"] = f"http://127.0.0.1:{free_port()}"
    with Server(folder / "data", offline, cwd=folder) as server:
        yield server


@pytest.mark.slow
def test_it_runs_on_keywords_and_says_so_when_the_model_cannot_be_fetched(server):
    assert "recall runs on keywords" in server.log
    assert server.health() == {"status": "ok", "worker": True, "semantic": False, "backlog": 0}


def test_it_prints_a_working_link_that_creates_the_first_owner(server):
    link = re.search(rf"{server.url}/accounts/setup/\S+/", server.log)[0]

    assert 'type="password"' in httpx.get(link, trust_env=False).text


def test_no_other_user_can_read_its_files(server):
    paths = [server.data_dir, *server.data_dir.rglob("*")]

    assert {"master.key", "db.sqlite3"} <= {path.name for path in paths}
    assert [p for p in paths if p.exists() and stat.S_IMODE(p.stat().st_mode) & 0o077] == []


@pytest.mark.slow
def test_a_model_hub_that_never_answers_does_not_stop_the_start(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        hanging = {"HF_HOME": tmp_path / "models", "HF_HUB_CACHE": tmp_path / "models"}
        hanging["HF_ENDPOINT"] = f"http://127.0.0.1:{silent.getsockname()[1]}"
        with Server(tmp_path / "data", hanging, only="web") as server:
            assert "recall runs on keywords" in server.log


@pytest.mark.slow
def test_commands_may_race_to_set_up_a_new_installation(tmp_path):
    server = Server(tmp_path, {"BUZZSITE_EMBEDDING_MODEL": "none"})
    with ThreadPoolExecutor() as pool:
        tokens = pool.map(server.token, ["owner", "teammate"], ["assistant"] * 2)
        with server:
            saves = [server.client(t).post("memories/", json={"text": "A fact."}) for t in tokens]

    assert [response.status_code for response in saves] == [201, 201]
