from tests.support.api import run_worker


def test_fact_said_in_one_session_reaches_another(api):
    api.chat("analysis").say("My name is Alice and I love hiking.")
    run_worker()
    other = api.chat("design")
    other.say("What is my name?")
    assert "My name is Alice" in other.context()["system"]


def test_the_plain_speech_exchanges_work_without_a_model(api, chat):
    saved = chat.command("Remember that I prefer responses in bullet points.")
    assert saved["action"] == "remember"
    assert "you prefer responses in bullet points" in saved["reply"]
    assert saved["memories"][0]["kind"] == "preference"

    assert chat.command("Keep in mind that staging is at staging.acme.com.")["action"] == "remember"
    scoped = chat.command("Remember this just for this channel: the client is Acme Corp.")
    assert scoped["memories"][0]["channel"] == chat.channel
    assert "this channel only" in scoped["reply"]

    listed = chat.command("What do you remember about my setup?")
    assert listed["action"] == "list"
    assert "staging.acme.com" in listed["reply"]

    updated = chat.command("Update the staging URL — it's now staging2.acme.com.")
    assert updated["action"] == "update"
    assert "staging2.acme.com" in updated["reply"]

    assert chat.command("Forget the preference about bullet points.")["action"] == "forget"
    run_worker()
    remaining = [text.lower().rstrip(".") for text in api.texts()]
    assert remaining == ["staging is at staging2.acme.com", "the client is acme corp"]
    assert "bullet" not in chat.prompt(query="How should answers be laid out?")
    assert "Acme Corp" not in api.chat("other").prompt(query="Who is the client?")
