"""A statement is compared with a shortlist, which must hold whatever it concerns."""

from datetime import timedelta

import pytest
from django.utils import timezone

from memories.access import SERVICE, Reach
from memories.actions.cap import archive
from memories.actions.remember import remember
from memories.actions.revise import revise
from memories.models import Memory, Reason
from sessions_app.learning.neighbours import neighbours

pytestmark = pytest.mark.exhaustive

CHANGES = [
    ("I live in Ghent", "I moved to Lyon"),
    ("I work at Initech.", "I started a new job at Globex."),
    ("I use Vim", "My editor is now Helix"),
    ("I'm a nurse", "I'm a midwife now"),
    ("I love coriander", "I can't stand coriander"),
    ("I'm vegetarian", "my diet"),
    ("I drive a Skoda", "my car"),
    ("Dana is my manager", "my boss"),
    ("I'm 34 years old", "I'm 35"),
    ("I'm 34 years old", "my age"),
    ("Crate 7 is in the attic", "Crate 7 is now in the cellar"),
]
OTHERS = ("Crate {} is in the shed", "Team {} moved to a new floor", "My cousin {} has a job now")


def save(notebook, text):
    return remember(actor=SERVICE, notebook=notebook, text=text).memory


@pytest.mark.parametrize("model", [None, "none"], ids=["by meaning", "by keywords"])
def test_the_shortlist_holds_an_old_memory_put_in_other_words(api, settings, model):
    settings.EMBEDDING_MODEL = model or settings.EMBEDDING_MODEL
    notebook = api.notebook
    for old, _ in CHANGES:
        save(notebook, old)
    for number in range(100, 130):
        for other in OTHERS:
            save(notebook, other.format(number))

    def missed():
        found = {new: [m.text for m in neighbours(Reach(notebook), new)] for _, new in CHANGES}
        assert max(map(len, found.values())) < 40
        return [(old, new) for old, new in CHANGES if old not in found[new]]

    assert missed() == []
    archive(SERVICE, notebook.memories.order_by("created_at")[: len(CHANGES) - 1], Reason.STALE)
    for number in range(10):
        save(notebook, f"Bay {number} is damp")
    assert missed() == []


def test_an_earlier_version_can_be_forgotten_however_much_was_saved_since(api, chat, settings):
    settings.EMBEDDING_MODEL = "none"
    memory = save(api.notebook, "I live on Elm Row")
    revise(actor=SERVICE, memory=memory, text="Top floor, facing the harbour")
    for number in range(12):
        save(api.notebook, f"Bay {number} is damp")
    assert chat.command("Forget that I live on Elm Row.")["action"] == "forget"
    assert not memory.revisions.exists()


def test_a_replay_undoes_no_correction_however_many_followed(api, chat, settings):
    settings.EMBEDDING_MODEL, settings.MEMORY_CAP = "none", 1000
    notebook, sent = api.notebook, timezone.now() - timedelta(hours=1)
    for number in range(320):
        memory = save(notebook, f"Kiln {number} belongs to Ana")
        revise(actor=SERVICE, memory=memory, text=f"Sold: number {number}.")
    for number in (0, 160, 319):
        replay = f"Remember that kiln {number} belongs to Ana."
        assert chat.command(replay, created_at=sent.isoformat())["action"] == "refused"
    assert Memory.objects.count() == 320
