import json

from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.buzzsite.pages.visitor import Visitor, answered
from tests.support.scripted_model import Reply


def test_it_shows_the_three_layers_as_they_were(visitor, api, chat):
    memory = api.save("Standup is at 09:15.")
    api.put("core/", {"text": "I look after releases."})
    api.put(f"channels/{chat.channel}/canvas/", {"text": "Release 4.2"})
    answered(chat, "Good morning.", "Morning!")
    chat.say("When is standup?")
    trace = chat.context()["trace"]
    assert "No reply to this prompt was stored" in visitor.get(f"/traces/{trace}/").text
    chat.tool("calendar", "No meetings today.")
    reply = chat.reply("A quarter past nine.")
    api.patch(f"memories/{memory['id']}/", {"text": "Standup is at 10:30."})
    text = visitor.get(f"/replies/{reply}/why/").text
    for shown in (
        *("A quarter past nine.", "Standup is at 09:15.", "Now: Standup is at 10:30."),
        *("I look after releases.", "No meetings today.", "Release 4.2", "Morning!"),
    ):
        assert shown in text


def test_a_forgotten_memory_leaves_the_page(visitor, api, chat):
    memory = api.save("The vault is in Ghent.")
    reply, _ = answered(chat, "Where is the vault?", "The vault is in Ghent.")
    api.delete(f"memories/{memory['id']}/")
    assert "Ghent" not in visitor.get(f"/replies/{reply}/why/").html


def test_a_reply_without_a_trace_says_why(visitor, chat):
    chat.say("Hello.")
    assert "has no trace" in visitor.get(f"/replies/{chat.reply('Hi.')}/why/").text


def test_a_teammate_cannot_open_the_trace_of_a_reply_to_them(visitor, teammate, room):
    reply, trace = answered(room, "What is new?", speaker="teammate")
    assert "Private memories were out of reach" in visitor.get(f"/traces/{trace}/").text
    Visitor(teammate).get(f"/replies/{reply}/why/", expect=404)
    Visitor(teammate).get(f"/traces/{trace}/", expect=404)


def test_answering_again_drops_that_memory_alone_and_writes_nothing(visitor, api, chat, model):
    dropped = api.save("Answer in French.", kind="instruction")
    api.save("Standup is at 09:15.")
    for number in range(3):
        answered(chat, f"Earlier question {number}.")
    _, trace = answered(chat, "When is standup?", "À neuf heures et quart.")
    api.save("Saved afterwards.", pinned=True)
    answered(chat, "Asked afterwards.")
    model.says("At a quarter past nine.")
    with CaptureQueriesContext(connection) as queries:
        text = visitor.post(f"/traces/{trace}/without/{dropped['id']}/", htmx=True).text
    assert "With it À neuf heures et quart." in text and "Without itAt a quarter past" in text
    assert [query for query in queries if not query["sql"].startswith("SELECT")] == []
    [request] = model.requests["chat"]
    sent = json.dumps(request)
    assert "09:15" in sent and "Earlier question 0." in sent and "tools" not in request
    assert not any(words in sent for words in ("French", "afterwards", "neuf heures"))
    assert request["messages"][-1] == {"role": "user", "content": "When is standup?"}


def test_a_failing_model_is_reported_and_no_reply_is_made_up(visitor, api, chat, model):
    memory = api.save("Be brief.", pinned=True)
    _, trace = answered(chat, "Hello.")
    model.says(Reply(status=500))
    text = visitor.post(f"/traces/{trace}/without/{memory['id']}/").text
    assert "The model server failed." in text and "Without it" not in text


def test_without_a_model_it_is_neither_offered_nor_done(visitor, api, chat):
    memory = api.save("Be brief.", pinned=True)
    _, trace = answered(chat, "Hello.")
    assert "/without/" not in visitor.get(f"/traces/{trace}/").html
    page = visitor.post(f"/traces/{trace}/without/{memory['id']}/", expect=409)
    assert "needs a language model" in page.text


def test_a_turn_that_tells_of_something_forgotten_is_not_sent_again(visitor, api, chat, model):
    kept, gone = api.save("Be brief.", pinned=True), api.save("The vault is in Ghent.")
    _, trace = answered(chat, "The vault is in Ghent, is it not?")
    api.delete(f"memories/{gone['id']}/")
    visitor.post(f"/traces/{trace}/without/{kept['id']}/", expect=409)
    assert model.requests["chat"] == []


def test_it_shows_the_passages_until_they_are_forgotten(visitor, api, chat):
    api.configure(num_history_runs=0)
    said = chat.say("The spare key is under the <b>fern</b>.")
    chat.reply("A fern is a good place for a spare key, as long as nobody waters it.")
    reply, _ = answered(chat, "Where is the spare key?", "By the plant.")
    page = visitor.get(f"/replies/{reply}/why/")
    assert "Recalled" in page.text
    assert "under the <b>fern</b>" in page.text
    assert f"/chat/messages/{said}/" in page.attribute("href")
    to_erase = next(link for link in page.attribute("href") if link.startswith("/find/?q="))
    assert "under the <b>fern</b>" in visitor.get(to_erase).text
    api.delete(f"memories/{api.save('The spare key is under the <b>fern</b>.')['id']}/")
    text = visitor.get(f"/replies/{reply}/why/").text
    assert "under the" not in text
    assert "since been forgotten" in text


def test_answering_again_leaves_out_what_gave_it_away_and_shows_the_version_used(
    visitor, api, chat, model
):
    [memory] = chat.command("Remember that staging is at alpha.example.com.")["memories"]
    chat.reply("Noted, alpha it is.")
    answered(chat, "Is lunch at noon?", "Yes. And staging is at alpha.example.com.")
    _, trace = answered(chat, "Where is staging?")
    api.patch(f"memories/{memory['id']}/", {"text": "Staging is at beta.example.com."})
    text = visitor.post(f"/traces/{trace}/without/{memory['id']}/").text
    sent = json.dumps(model.requests["chat"])
    assert "alpha" not in sent and "Is lunch at noon?" in sent
    assert "3 earlier messages that gave it away" in text
    assert "alpha.example.com" in text and "beta" not in text
