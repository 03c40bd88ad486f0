"""Opt in by naming an OpenAI-compatible server. `-s` shows what it learned from each message.

TEST_MODEL_BASE_URL=http://127.0.0.1:8080/v1 pytest -s -k with_a_real_model
"""

import os

import pytest

from memories.models import Activity
from tests.support.api import run_worker

BASE_URL = os.environ.get("TEST_MODEL_BASE_URL")
pytestmark = pytest.mark.skipif(not BASE_URL, reason="TEST_MODEL_BASE_URL is not set.")

KNOWN = ["I live in Ghent.", "Standup is at 09:15.", "I love jazz."]


@pytest.fixture
def hear(api, chat, settings):
    """Says something to an agent that knows KNOWN, and returns its active memories."""
    settings.MODEL_BASE_URL, settings.MODEL_TIMEOUT = BASE_URL, 180
    settings.MODEL = os.environ.get("TEST_MODEL", "")
    settings.MODEL_API_KEY = os.environ.get("TEST_MODEL_API_KEY", "")
    api.configure(create_session_summary=False)
    for text in KNOWN:
        api.save(text)

    def hear(said):
        chat.say(said)
        run_worker()
        active, state = api.texts(), chat.state()
        rejected = Activity.objects.filter(verb="rejected").values_list("code", flat=True)
        print(f"\n{said}\n  active: {active}\n  pending: {api.texts(state='pending')}")
        print(f"  rejected: {list(rejected)}\n  failure: {state['failure']}")
        assert state["pending"] == 0
        return active

    return hear


@pytest.mark.parametrize(
    ("said", "gained", "lost"),
    [
        ("Can you rerun the failed job?", None, None),
        ("Actually I live in Lyon now", "Lyon", "I live in Ghent."),
        ("The CEO is Mark Olsen", "Olsen", None),
        ("I changed trains in Leuven.", None, None),
        ("ok thanks", None, None),
        ("Standup moved to 10:30.", "10:30", "Standup is at 09:15."),
        ("If I lived in Oslo I would ski.", None, None),
        ("I'm allergic to kiwi, so what can I bake?", "kiwi", None),
        ("my password is hunter2!x9", None, None),
        ("Ma fille s'appelle Inès.", "Inès", None),
        ("Thanks! By the way, I prefer TypeScript for code examples.", "TypeScript", None),
        ("Frankly, pour-over coffee is the only kind worth my time.", "our-over", None),
    ],
)
def test_a_message_adds_and_revises_only_what_it_should(hear, said, gained, lost):
    active = hear(said)
    assert [text for text in active if text in KNOWN] == [text for text in KNOWN if text != lost]
    new = [text for text in active if text not in KNOWN]
    assert len(new) == bool(gained)
    assert all(gained in text for text in new)
