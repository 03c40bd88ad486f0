"""A tombstone of each version still knows its text. The file holds them as they are sealed."""

import json
from pathlib import Path

import pytest
from django.utils import timezone

from memories.models import Tombstone
from tests.support.api import run_worker

STORED = json.loads((Path(__file__).parent / "tombstones.json").read_text())


@pytest.mark.parametrize("stored", STORED, ids=lambda stored: stored["forgotten"])
def test_it_stops_a_replay_and_nothing_else(api, stored):
    notebook, then = api.notebook, timezone.now().isoformat()
    notebook._wrap(bytes(range(64)))
    notebook.save()
    Tombstone(notebook=api.notebook, **stored["fields"]).save()
    chat = api.chat()
    for said in (*stored["stops"], "I love hiking."):
        chat.say(said, created_at=then)
    run_worker()
    shown = api.get(f"{chat.path}messages/")["results"]
    assert [message["content"] for message in shown] == api.texts() == ["I love hiking."]
