"""Whoever has something forgotten is told where it still stands."""

import pytest

from memories.recall.remains import Remains
from tests.buzzsite.pages.visitor import Visitor
from tests.support.tools import use

FACT = "I live on Kestrel Row"


@pytest.fixture
def memory(api, chat):
    api.put("core/", {"text": "Be brief. The user lives on Kestrel Row."})
    api.put(f"channels/{chat.channel}/canvas/", {"text": "Deliveries: kestrel row"})
    api.put("workspace/letter.md", {"text": "Ines\n12 Kestrel Row"})
    api.put("workspace/table.md", {"text": "I live for a tidy row of figures."})
    api.save("The boiler is old.", metadata={"site": "Kestrel Row"})
    api.save(FACT, channel=chat.channel)
    return api.save(FACT)


def test_the_tool_says_where(chat, memory):
    reply = use(chat, "forget", id=memory["id"])
    assert "It is still in core, the canvas of #general, the file letter.md, " in reply
    assert "the metadata of another memory" in reply
    assert "a memory for #general" in reply
    assert "table.md" not in reply


def test_the_page_says_where_without_names(owner, memory):
    visitor = Visitor(owner)
    page = visitor.post("/knowledge/forget/", {"id": memory["id"], "confirmed": "yes"})
    assert "It is still in a canvas, a workspace file, another memory, " in page.text


def test_nothing_is_said_when_it_remains_nowhere(api, chat):
    api.put("core/", {"text": FACT})
    api.put("core/", {"text": "The user's brother lives on Kestrel Row."})
    assert "still" not in use(chat, "forget", id=api.save(FACT)["id"])


def test_a_memory_that_was_forgotten_since_is_not_named(api):
    saved, remains = api.save(FACT), Remains(api.notebook)
    assert remains.warning([FACT]) == "It is still in another memory."
    api.delete(f"memories/{saved['id']}/")
    assert remains.warning([FACT]) == ""


def test_a_room_with_others_hears_no_private_name(api, room, memory):
    room.say("Hello", speaker="owner")
    reply = use(room, "forget", id=api.save(FACT, channel=room.channel)["id"])
    assert reply.endswith("It is still in core and a place that I can't name here.")
