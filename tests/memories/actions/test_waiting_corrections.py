"""A correction that waits for review outlives the memory that it would have replaced."""

from datetime import timedelta

import pytest
from django.utils import timezone

from memories.models import Memory
from tests.support.api import run_worker


@pytest.mark.parametrize("way", ["forget", "clear old"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("My manager is Ana.", "My manager is Boris now."),
        ("I live in Porto.", "I live in Ghent now."),
    ],
)
def test_erasing_a_memory_keeps_the_correction_that_waits(api, chat, way, old, new):
    saved = api.save(old)
    api.configure(review_learned=True)
    chat.say(new)
    run_worker()
    [waiting] = api.memories(state="pending")
    assert waiting["replaces"] == saved["id"]

    if way == "forget":
        api.delete(f"memories/{saved['id']}/")
    else:
        Memory.objects.update(last_used_at=timezone.now() - timedelta(days=100))
        assert api.post("memories/clear-old/") == {"erased": 1}

    [kept] = api.memories(state="pending")
    assert (kept["id"], kept["replaces"], api.texts()) == (waiting["id"], None, [])
    api.post(f"memories/{kept['id']}/restore/")
    assert api.texts() == [waiting["text"]]
