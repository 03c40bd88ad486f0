from django.urls import reverse

from memories.models import Memory
from sessions_app.chat.timeline import PAGE
from sessions_app.models import Message
from tests.support.api import run_worker
from tests.support.scripted_model import Reply


def said(response):
    return [entry.message.content for entry in response.context["timeline"].entries]


def fill(chat, count):
    chat.post(*({"role": "user", "content": f"n{n}"} for n in range(count)), history=True)


def test_what_was_learned_links_to_its_memory(visitor, api, chat):
    visitor.say(chat.channel, "I prefer bullet points.")
    assert "Reading it" in visitor.read("channel", chat.channel)
    run_worker()
    [memory] = api.memories()
    assert reverse("memory", args=[memory["id"]]) in visitor.read("channel", chat.channel)


def test_polling_is_empty_until_something_changes(visitor, chat):
    visitor.say(chat.channel, "I prefer bullet points.")
    seen = visitor.visit("channel", chat.channel).context["stamp"]
    visitor.visit("channel-history", chat.channel, seen=seen, expect=204)
    run_worker()
    assert "Learned:" in visitor.read("channel-history", chat.channel, seen=seen)


def test_failed_learning_shows_under_its_message(visitor, chat, model):
    model.says(Reply(status=500), purpose="learn")
    chat.say("I prefer bullet points.")
    run_worker()
    assert "The model server failed." in visitor.read("channel", chat.channel)


def test_pages_of_history_leave_no_gap(visitor, chat):
    fill(chat, PAGE + 5)
    latest = visitor.visit("channel", chat.channel)
    assert "before=6" in latest.text
    earlier = visitor.visit("channel-history", chat.channel, before=6)
    assert said(earlier) + said(latest) == [f"n{n}" for n in range(PAGE + 5)]
    assert "Earlier messages" not in earlier.text


def test_link_to_a_message_opens_its_page(visitor, chat):
    fill(chat, PAGE * 2)
    first = Message.objects.get(position=1)
    assert "n0" in said(visitor.client.get(reverse("message", args=[first.pk]), follow=True))


def test_replies_in_a_thread_stay_under_their_message(visitor, chat, model):
    thread = f"re-{chat.say('Shall we ship?').replace('-', '')}"
    visitor.say(chat.channel, "After the fix.", thread=thread)
    channel = visitor.visit("channel", chat.channel)
    assert said(channel) == ["Shall we ship?"]
    assert "2 in the thread" in channel.text
    inside = said(visitor.visit("channel", chat.channel, thread=thread))
    assert inside == ["Shall we ship?", "After the fix.", "OK."]


def test_with_thread_scoped_sessions_each_message_starts_a_conversation(visitor, api, chat, model):
    api.configure(thread_scoped_sessions=True)
    visitor.say(chat.channel, "About apples")
    visitor.say(chat.channel, "About pears")
    visitor.say(chat.channel, "Go on", thread=Message.objects.get(position=1).thread)
    last = str(model.requests["chat"][-1]["messages"])
    assert "apples" in last
    assert "pears" not in last
    assert said(visitor.visit("channel", chat.channel)) == [
        "About apples",
        "OK.",
        "About pears",
        "OK.",
    ]


def test_new_chat_drops_the_runs_and_keeps_the_history(visitor, chat, model):
    visitor.say(chat.channel, "About apples")
    visitor.submit("new-chat", chat.channel)
    visitor.say(chat.channel, "Go on")
    assert "apples" not in str(model.requests["chat"][-1]["messages"])
    page = visitor.read("channel", chat.channel)
    assert page.index("About apples") < page.index("New chat with scout") < page.index("Go on")


def test_teammate_cannot_reset_the_owners_agent(mate, room):
    room.say("About apples", speaker="owner")
    mate.submit("new-chat", room.channel)
    assert "apples" in room.prompt()


def test_a_damaged_memory_does_not_close_the_channel_it_came_from(visitor, chat):
    visitor.say(chat.channel, "Remember that the depot opens at six.")
    Memory.objects.update(sealed_text=b"x" * 60)
    assert "Damaged: cannot be read</span>" in visitor.read("channel", chat.channel)
