import pytest

from tests.support.api import Api, Chat, run_worker

DECISION = "We decided to drop the pie chart from the quarterly deck."
QUESTION = "What did we decide about the pie chart?"


@pytest.fixture
def design(api):
    """A second channel, after a decision was made in the first."""
    analysis = api.chat("analysis")
    analysis.say("Which chart should go?")
    analysis.reply(DECISION)
    run_worker()
    session = api.chat("design")
    session.say(QUESTION)
    return session


def test_a_decision_stays_in_its_channel_until_it_is_written_to_memory(api, design):
    assert "quarterly" not in design.prompt()
    api.save(DECISION)
    assert DECISION in design.context()["system"]


def test_a_decision_written_to_core_reaches_the_other_channel(api, design):
    api.put("core/", {"text": DECISION})
    assert DECISION in design.context()["system"]


def test_a_decision_on_the_canvas_or_in_history_can_be_looked_up(api, design):
    analysis = api.chat("analysis")
    api.put(f"channels/{analysis.channel}/canvas/", {"text": DECISION})
    assert DECISION in analysis.context()["system"]
    assert "quarterly" not in design.prompt()
    assert api.get(f"channels/{analysis.channel}/canvas/")["text"] == DECISION
    found = api.post("messages/search/", {"query": "quarterly deck"})["results"]
    assert found[0]["content"] == DECISION


def test_threads_share_the_channels_session_by_default(api):
    assert api.chat(thread="a").id == api.chat(thread="b").id == api.chat().id
    assert "one session per channel" in api.chat().context()["system"]


def test_with_the_switch_on_sibling_threads_share_nothing_and_a_dm_is_one(api):
    api.configure(thread_scoped_sessions=True)
    one, two = api.chat(thread="a"), api.chat(thread="b")
    one.say("Which chart should go?")
    one.reply(DECISION)
    run_worker()
    assert "quarterly" in one.prompt()
    assert "quarterly" not in two.prompt(query=QUESTION)
    assert "one session per thread" in two.context()["system"]
    assert api.chat(thread="a").id == one.id
    assert api.chat().thread != api.chat().thread
    assert api.chat("me", kind="dm", thread="a").id == api.chat("me", kind="dm").id


def test_flipping_the_switch_loses_nothing_and_merges_nothing(api):
    api.chat().say("Said to the channel", thread="a")
    api.configure(thread_scoped_sessions=True)
    api.chat(thread="a").say("Said to the thread")
    assert [m["content"] for m in api.chat(thread="a").context()["history"]] == [
        "Said to the thread"
    ]
    api.configure(thread_scoped_sessions=False)
    assert [m["content"] for m in api.chat().context()["history"]] == ["Said to the channel"]


def test_a_reset_clears_runs_summary_and_task_and_keeps_memory_and_history(api, chat):
    chat.say("I prefer bullet points.")
    chat.reply(DECISION)
    api.put(f"{chat.path}task/", {"text": "Redo the quarterly deck"})
    run_worker()
    assert "quarterly" in chat.state()["summary"]
    state = api.post(f"{chat.path}reset/")
    run_worker()
    assert state["summary"] == state["task"] == chat.state()["summary"] == ""
    assert "quarterly" not in chat.prompt()
    assert "bullet points" in chat.context()["system"]
    assert len(chat.history()) == 2


def test_a_session_sees_where_its_sibling_is_and_takes_over_only_its_task_note(api, design):
    analysis = api.chat("analysis")
    api.post(f"{design.path}takeover/", {"session": analysis.id}, expect=409)
    api.put(f"{analysis.path}task/", {"text": "Check the churn figures"})
    assert "#analysis" in design.prompt()
    assert "churn" not in design.prompt() + str(design.state())

    api.post(f"{design.path}takeover/", {"session": analysis.id})
    assert "churn" in design.prompt()
    assert "quarterly" not in design.prompt()
    assert analysis.state()["task"] == ""
    [handover] = analysis.state()["handovers"]
    assert design.state()["handovers"] == [handover]
    assert (handover["giver"], handover["taker"]) == (analysis.id, design.id)


def test_agents_in_one_channel_share_its_history_and_not_their_sessions(
    api, chat, owner, owner_api
):
    other = Api(owner, "other")
    other.post("channels/", {"name": "general"}, expect=404)
    owner_api.put(f"channels/{chat.channel}/agents/other/")
    theirs = Chat(other, chat.channel)
    asked = chat.say("Who has the figures?")
    chat.tool("read_sheet", "churn is 4.2 percent")
    chat.post({"role": "system", "content": "Hidden note"})
    assert theirs.history() == ["Who has the figures?"]
    assert [m["content"] for m in theirs.context(message=asked)["history"]] == theirs.history()
    assert "churn" not in str(other.post("messages/search/", {"query": "churn"}))

    owner_api.delete(f"channels/{chat.channel}/agents/other/")
    other.get(theirs.path, expect=404)
    assert other.post("messages/search/", {"query": "figures"})["results"] == []


def test_a_member_brings_their_own_agent_and_it_leaves_with_them(
    room, owner_api, teammate, stranger
):
    theirs, path = Api(teammate, "aide"), f"channels/{room.channel}/"
    Api(stranger, "spy")
    Api(stranger).put(f"{path}agents/spy/", expect=404)
    owner_api.put(f"{path}agents/aide/", expect=404)
    Api(teammate).put(f"{path}agents/aide/")
    Api(teammate).put(f"{path}people/stranger/", expect=404)
    assert theirs.get(path)["agents"] == ["aide", "scout"]
    theirs.for_user("ann").get(path, expect=404)

    owner_api.delete(f"{path}people/teammate/")
    theirs.get(path, expect=404)


def test_a_dm_is_per_agent_and_takes_no_other_member(api, owner, owner_api, teammate):
    dm = api.chat("me", kind="dm")
    assert Api(owner, "other").chat("me", kind="dm").channel != dm.channel
    owner_api.put(f"channels/{dm.channel}/agents/other/", expect=409)
    owner_api.put(f"channels/{dm.channel}/people/teammate/", expect=409)
