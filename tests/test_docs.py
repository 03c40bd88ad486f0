import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.database import migrated
from tests.support.server import Server

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]


def shell_blocks(page):
    return re.findall(r"```sh\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


class MadeServer(Server):
    """Started by the README's own command."""

    def launch(self):
        environment = self._environment() | {"ARGS": f"--port {self.port}", "MAKEFLAGS": ""}
        with self.log_path.open("ab") as log:
            self.process = subprocess.Popen(
                shell_blocks("README.md")[0].split(),
                env=environment,
                cwd=self.cwd,
                stdout=log,
                stderr=log,
            )


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """In a clone whose .venv is the environment that runs these tests, as if just installed."""
    clone = tmp_path_factory.mktemp("clone")
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy2(ROOT / name, clone)
    (clone / ".venv").mkdir()
    (clone / ".venv/installed").touch()
    (clone / ".venv/bin").mkdir()
    (clone / ".venv/bin/pip").touch()
    for name, command in {"python": "", "buzzsite": ROOT / "manage.py"}.items():
        script = clone / ".venv/bin" / name
        script.write_text(f'#!/bin/sh\nPYTHONPATH={ROOT} exec {sys.executable} {command} "$@"\n')
        script.chmod(0o755)
    with MadeServer(migrated(clone / "data"), cwd=clone) as started:
        yield started


def run(server, script, **variables):
    script = script.replace("http://127.0.0.1:8000", server.url)
    environment = os.environ | {"BUZZSITE_DATA_DIR": str(server.data_dir), **variables}
    return subprocess.check_output(
        ["bash", "-ec", script], cwd=server.cwd, env=environment, text=True, timeout=90
    )


def test_the_readme_gets_a_fact_from_one_session_to_another(server):
    assert "/accounts/setup/" in server.log
    assert "Our offsite is in Lisbon." in run(server, shell_blocks("README.md")[1])


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_the_rest_snippet_saves_and_recalls(server):
    variables = {"BUZZSITE_URL": server.url, "BUZZSITE_TOKEN": server.token("me", "curl")}
    output = run(server, shell_blocks("docs/rest-api.md")[0], **variables)
    assert "staging.acme.example" in output.partition('"results"')[2]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]


def test_every_setting_is_documented():
    source = (ROOT / "buzzsite/settings.py").read_text()
    names = re.findall(r'env\.\w+\("(\w+)"|"BUZZSITE_(\w+)"', source)
    documented = (ROOT / "docs/configuration.md").read_text()
    assert len(names) > 15
    assert [name for name in map("".join, names) if f"`{name}`" not in documented] == []
