import pytest

from memories.access import OPERATOR
from memories.models import Revision, Source
from sessions_app.actions.drafts import Draft
from sessions_app.actions.messages import post_messages
from sessions_app.models import Message, Session
from tests.support.api import run_worker

SAID = "My locker code word is marzipan."


@pytest.fixture
def memory(api, chat):
    """A memory that has been learned, echoed, summarised and given to a reply."""
    chat.say("I am allergic to marzipan.")
    chat.reply("Noted: no marzipan for you.")
    for number in range(4):
        chat.say(f"What about option {number}?")
        chat.reply(f"Option {number} is fine.")
    run_worker()
    assert "marzipan" in chat.state()["summary"]
    return api.memories()[0]


def test_forgetting_reaches_recall_history_traces_summaries_and_contexts(api, chat, memory):
    path = f"memories/{memory['id']}/"
    api.patch(path, {"text": "I am very allergic to marzipan."})
    trace = f"traces/{chat.context(query='allergies')['trace']}/"
    assert "marzipan" in str(api.get(trace))
    api.configure(num_history_runs=20)

    api.delete(path)
    for _ in ("at once", "after the worker"):
        found = api.post("messages/search/", {"query": "marzipan"})
        seen = [api.search("marzipan"), api.get(trace), chat.state(), chat.prompt(), found]
        assert "marzipan" not in str(seen)
        run_worker()
    assert "Option" in chat.state()["summary"]
    api.get(f"{path}history/", expect=404)
    assert not Revision.objects.exists()
    assert not Source.objects.exists()


def test_source_messages_stay_in_the_channel_unless_redacted(api, chat, memory):
    outcome = chat.command("Forget that I am allergic to marzipan.")
    assert "stays in the channel" in outcome["reply"]
    chat.reply("I have forgotten the marzipan allergy.")
    assert chat.history()[0] == "I am allergic to marzipan."
    assert "marzipan" not in chat.prompt()


def test_redacting_blanks_the_sources_and_what_quotes_them(api, chat, memory):
    chat.reply("You told me: I am allergic to marzipan.")
    api.delete(f"memories/{memory['id']}/", redact="true")
    history = chat.history()
    assert history[0] == history[-1] == "[redacted]"
    assert history[2] == "What about option 0?"


def test_a_waiting_message_cannot_bring_it_back_and_its_other_facts_are_kept(api, chat):
    saved = api.save("I live in Ghent.")
    ticket = api.save("My desk is number 4821.")
    chat.say("I live in Ghent. I love hiking.")
    chat.say("Honestly, I live in Ghent these days")
    chat.say("My desk is number 4822.")
    for memory in (saved, ticket):
        api.delete(f"memories/{memory['id']}/")
    run_worker()
    assert api.texts() == ["I love hiking.", "My desk is number 4822."]


def test_a_replayed_message_cannot_bring_it_back_but_saying_it_anew_does(api, chat, memory):
    api.delete(f"memories/{memory['id']}/")
    then, other = memory["observed_at"], api.chat("other")
    other.say(memory["text"], created_at=then)
    assert other.command(f"Remember that {memory['text']}", created_at=then)["action"] == "refused"
    run_worker()
    assert api.texts() == []
    assert "marzipan" not in other.prompt()

    other.say(memory["text"])
    run_worker()
    assert api.texts() == [memory["text"]]


def test_a_reply_that_gave_it_away_in_a_word_is_withheld_too(api, chat):
    saved = api.save(SAID)
    for answer in ("It is marzipan.", "Your locker is downstairs."):
        chat.say("What is my locker code word?")
        chat.context()
        chat.reply(answer)
    api.delete(f"memories/{saved['id']}/")
    assert "marzipan" not in chat.prompt()
    assert "downstairs" in chat.prompt()


def test_a_reply_that_was_still_being_made_is_withheld_too(api, chat):
    saved, other = api.save(SAID), api.save("The printer is on the second floor.")
    for forgotten, answer in ((other, "Let me think."), (saved, "Marzipan!")):
        chat.say("What is my locker code word?")
        assert "marzipan" in chat.context()["system"]
        api.delete(f"memories/{forgotten['id']}/")
        chat.reply(answer)
    chat.say("Anything else?")
    assert "Let me think." in chat.prompt()
    assert "marzipan" not in chat.prompt().lower()


def test_stored_recall_results_are_erased(api, chat):
    saved = api.save(SAID)
    chat.say("What is it?")
    chat.tool("my_own_search", f'{{"results": ["{SAID}"]}}')
    session = Session.objects.get()
    draft = Draft("tool", "- a paraphrase with marzipan", name="recall", recalled=(saved["id"],))
    post_messages(actor=OPERATOR, notebook=api.notebook, session=session, drafts=[draft])
    api.put(f"{chat.path}task/", {"text": f"Buy a padlock\n{SAID}"})

    api.delete(f"memories/{saved['id']}/")
    post_messages(actor=OPERATOR, notebook=api.notebook, session=session, drafts=[draft])
    assert not any("marzipan" in message.content for message in Message.objects.all())
    assert chat.state()["task"] == "Buy a padlock"


def test_a_recall_result_is_not_replayed_after_a_correction(api, chat):
    saved = api.save(SAID)
    chat.say("What is it?")
    draft = Draft("tool", SAID, name="recall", recalled=(saved["id"],))
    post_messages(
        actor=OPERATOR, notebook=api.notebook, session=Session.objects.get(), drafts=[draft]
    )
    assert "marzipan" in str(chat.context()["history"])
    api.patch(f"memories/{saved['id']}/", {"text": "My locker code word is nougat."})
    assert "marzipan" not in chat.prompt()
