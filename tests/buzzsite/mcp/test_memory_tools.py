import re
from datetime import timedelta

import pytest
from django.test import RequestFactory
from django.utils import timezone

from buzzsite.callers.caller import authenticate, identify
from buzzsite.mcp import tools
from memories.errors import Invalid
from memories.models import Via


@pytest.fixture
def mcp(api):
    """Calls a tool as `/mcp?QUERY` would."""

    def call(name, query="", /, **arguments):
        headers = {"Authorization": f"Bearer {api.secret}"}
        request = RequestFactory().post(f"/mcp?{query}", headers=headers)
        return tools.call(identify(request, authenticate(request, Via.TOOL)), name, arguments).text

    return call


def ids_in(listing):
    return re.findall(r"- id (\w+)", listing)


def test_memories_are_saved_listed_and_forgotten_in_bulk(api, mcp):
    mcp("save_memories", texts=[f"Shelf {n} is full." for n in range(26)], topics=["depot"])
    api.save("The van is red.", observed_at="2024-05-02T00:00:00Z")
    first = mcp("list_memories", topics=["depot"])
    assert (len(ids_in(first)), first.endswith("page 2.")) == (25, True)
    assert mcp("list_memories", topics=["depot"], page=2).endswith("Shelf 0 is full.")
    assert mcp("list_memories", since="2024-05-02", until="2024-05-02").endswith("van is red.")
    assert mcp("list_memories", kind="preference") == "No memory matches."
    assert mcp("forget_memories", ids=ids_in(first)) == "Forgot 25."
    assert api.texts() == ["Shelf 0 is full.", "The van is red."]


def test_one_bad_item_is_named_and_changes_nothing(api, mcp):
    kept = api.save("The van is red.")["id"]
    assert "texts[1]" in mcp("save_memories", texts=["Fine.", "My password is hunter2!x9"])
    assert "ids[1]" in mcp("forget_memories", ids=[kept, "0123abcd"])
    assert api.texts() == ["The van is red."]


def test_a_room_lists_nothing_private_and_changes_nothing(api, room, mcp):
    private = api.save("I am job hunting.")["id"]
    api.save("Standup is at nine.", shareable=True)
    assert len(ids_in(mcp("list_memories", "channel=team"))) == 1
    assert "no such tool" in mcp("forget_memories", "channel=team", ids=[private])


def test_recall_filters_and_marks_what_is_merely_closest(api, mcp):
    api.save("My cat is called Biscuit.")
    api.save("Refunds take five days.", topics=["billing"], for_end_users=True)
    assert mcp("recall", query="cat", limit=1).startswith("- id")
    assert mcp("recall", query="kubernetes ingress").startswith("Probably unrelated")
    assert "Biscuit" not in mcp("recall", query="cat", topics=["billing"])
    shared = mcp("recall", "user_id=ann", query="refund")
    assert "read-only: Refunds" in shared
    assert "No such memory" in mcp("forget", "user_id=ann", id=ids_in(shared)[0])


def test_a_save_says_what_it_replaced_and_the_url_can_keep_channels_apart(api, mcp):
    mcp("remember", "channel=shop", text="Run pytest.", key="test")
    assert "Run pytest." in mcp("remember", "channel=blog", text="Run jest.", key="test")
    for channel, text in (("shop", "Run tox."), ("blog", "Run vitest.")):
        assert "replaced" not in mcp(
            "remember", f"channel={channel}&scope=channel", text=text, key="test"
        )
    mcp("remember", "channel=shop&scope=channel", text="I like tea.", this_channel_only=False)
    assert api.texts(scope="global") == ["Run jest.", "I like tea."]
    for query in ("scope=channel", "channel=shop&scope=project"):
        with pytest.raises(Invalid, match="scope"):
            mcp("list_memories", query)


def test_a_save_can_expire_but_not_in_the_past(api, mcp):
    tomorrow = timezone.localdate() + timedelta(days=1)
    mcp("remember", text="I am in Rome.", true_until=tomorrow.isoformat())
    assert api.memories()[0]["expires_at"].startswith(str(tomorrow + timedelta(days=1)))
    assert "Error in true_until" in mcp("remember", text="I am in Oslo.", true_until="2020-01-01")


def test_an_agents_change_to_what_end_users_read_waits_for_the_owner(api, mcp):
    saved = api.save("Refunds take five days.", for_end_users=True)
    assert "review" in mcp("update", id=saved["id"], text="Refunds are instant.")
    assert api.texts() == ["Refunds take five days."]
