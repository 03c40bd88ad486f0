from memories.models import Channel
from tests.support.api import Api


def test_channel_is_made_once(visitor, owner, scout):
    visitor.submit("new-channel", name="#design", agent=scout)
    for agent in (scout, Api(owner, "other").agent.pk):
        assert "of this name already" in visitor.refused("new-channel", name="design", agent=agent)
    assert [channel.name for channel in Channel.objects.all()] == ["design"]


def test_dm_is_found_again(visitor, scout):
    assert visitor.submit("open-dm", scout).url == visitor.submit("open-dm", scout).url


def test_person_joins_with_their_agent_and_leaves_with_it(visitor, mate, teammate, chat):
    pilot = Api(teammate, "pilot").agent
    assert "valid choice" in visitor.refused("channel-members", chat.channel, agent=pilot.pk)
    assert "No such account." in visitor.refused("channel-members", chat.channel, name="nobody")
    visitor.submit("channel-members", chat.channel, name="teammate")
    mate.submit("channel-members", chat.channel, agent=pilot.pk)
    assert "pilot" in visitor.read("channel-members", chat.channel)
    mate.submit("remove-person", chat.channel, teammate.pk)
    assert "pilot" not in visitor.read("channel-members", chat.channel)
    mate.visit("channel", chat.channel, expect=404)


def test_member_cannot_run_the_channel(mate, stranger, room, scout):
    mate.submit("channel-members", room.channel, name="stranger", expect=404)
    mate.submit("remove-agent", room.channel, scout, expect=404)
    mate.submit("delete-channel", room.channel, name="team", expect=404)


def test_room_without_an_agent_says_what_to_do(visitor, chat, scout):
    visitor.submit("remove-agent", chat.channel, scout)
    assert "No agent is in this channel" in visitor.read("channel", chat.channel)
    assert "Still mine" in visitor.refused("channel", chat.channel, text="Still mine")


def test_deleting_needs_the_name_and_erases_its_own_memories(visitor, api, chat):
    api.save("Only here.", scope="channel", channel=chat.channel)
    api.save("Everywhere.")
    assert "not the name" in visitor.refused("delete-channel", chat.channel, name="genera")
    visitor.submit("delete-channel", chat.channel, name="general")
    assert api.texts() == ["Everywhere."]


def test_second_writer_of_a_canvas_sees_both_texts(visitor, mate, api, room):
    visitor.submit("channel-canvas", room.channel, text="Ship on Monday", version=0)
    page = mate.submit("channel-canvas", room.channel, text="Ship on Friday", version=0, expect=200)
    assert "Ship on Monday" in page.text
    assert "Ship on Friday" in page.text
    version = page.context["form"]["version"].value()
    mate.submit("channel-canvas", room.channel, text="Ship on Friday", version=version)
    assert api.get(f"channels/{room.channel}/canvas/")["text"] == "Ship on Friday"


def test_chat_keeps_to_its_own_dm_past_an_applications_and_a_new_name(visitor, api, scout):
    theirs = api.post("channels/", {"name": "api", "kind": "dm"})["id"]
    mine = visitor.submit("open-dm", scout).url
    assert theirs not in mine
    api.configure(name="ranger")
    assert visitor.submit("open-dm", scout).url == mine


def test_dm_follows_its_agents_name_and_an_applications_keeps_its_own(visitor, api, owner_api):
    visitor.submit("open-dm", api.agent.pk)
    api.chat("support", kind="dm")
    owner_api.patch("agents/scout/", {"name": "ranger"})
    assert sorted(api.agent.dms.values_list("name", flat=True)) == ["ranger", "support"]


def test_a_member_is_found_whatever_the_case(visitor, chat, teammate):
    visitor.submit("channel-members", chat.channel, name="TeamMate")
    assert teammate.joined_channels.count() == 1


def test_threads_sessions_are_named_by_their_first_words(visitor, api):
    api.configure(thread_scoped_sessions=True)
    chat = api.chat()
    chat.say("Why did the nightly build fail?")
    page = visitor.read("agent-sessions", api.agent.pk)
    assert "Why did the nightly build fail?" in page
    assert chat.thread not in page


def test_an_end_users_core_leads_to_their_own_files(visitor, api):
    api.for_user("ada").put("core/", {"text": "Ada's"})
    assert "/workspace/?user_id=ada" in visitor.read("agent-core", api.agent.pk, user_id="ada")
