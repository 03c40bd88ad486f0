import json
import runpy
from pathlib import Path

import pytest

from buzzsite.client import Client

EXAMPLE = Path(__file__).parents[3] / "examples/support_assistant.py"


@pytest.mark.slow
def test_the_support_assistant(server, model, monkeypatch, capsys):
    token = server.token("shop", "support")
    monkeypatch.setenv("BUZZSITE_URL", server.url)
    monkeypatch.setenv("BUZZSITE_TOKEN", token)
    runpy.run_path(EXAMPLE)["shop"].close()

    alices, bobs = (json.dumps(request["messages"]) for request in model.requests["chat"])
    assert "two-year warranty" in alices
    assert "two-year warranty" in bobs
    assert "bought in March" in alices
    assert "bought in March" not in bobs
    assert capsys.readouterr().out.splitlines()[-2:] == [
        "Help article: Refunds reach the customer's card within five working days.",
        "Customers: ['bob']",
    ]
    with Client(server.url, token, user_id="alice") as alice:
        assert alice.memories() == []
    assert len(EXAMPLE.read_text().splitlines()) < 60
