import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memories.actions.housekeeping import housekeep
from tests.buzzsite.pages.visitor import answered, leave_unused
from tests.support.api import run_worker

SALARY = "My salary review is in March."


def tried(visitor, text, **fields):
    return visitor.post("/try/", {"text": text, **fields}, htmx=True)


def reasons(page, name):
    return {memory.text: why for memory, why in page.response.context[name]}


@pytest.mark.exhaustive
@pytest.mark.parametrize("question", ["When is the salary review, and the regatta?", "And then?"])
@pytest.mark.parametrize(
    ("asker", "place", "settings"),
    [
        ("me", "general", {}),
        ("me", "general", {"thread_scoped_sessions": True}),
        ("me", "team", {}),
        ("me", "", {"recall_history": "everywhere"}),
        ("teammate", "team", {}),
        ("end_user", "general", {}),
    ],
)
def test_it_shows_what_the_api_gives_for_the_same_turn(
    visitor, api, room, asker, place, settings, question
):
    api.configure(instructions="Be exact.", **settings)
    person = api.for_user("ada") if asker == "end_user" else api
    speaker = {"me": "owner", "teammate": "teammate", "end_user": "ada"}[asker]
    person.put("core/", {"text": "I keep the club's diary."})
    person.save(SALARY)
    person.save("The regatta needs two safety boats.", shareable=True)
    person.save("Answer briefly.", kind="preference")
    chat = person.chat(place or "earlier")
    person.put(f"channels/{chat.channel}/canvas/", {"text": "Paint the hull."})
    for said in ("When does the regatta start?", "Is it far?", "Who cooks?", "Which boat?", "Why?"):
        answered(chat, said, f"On “{said}”: at ten, by the pier.", speaker=speaker)
    run_worker()

    fields = {"asker": asker, "user_id": "ada", "channel": chat.channel if place else ""}
    page = tried(visitor, question, **fields)

    chat = person.chat(place) if place else person.chat("new", kind="dm")
    chat.say(question, speaker=speaker)
    given, prompt = chat.context(), page.response.context["prompt"]
    assert prompt.system == given["system"]
    assert " ".join(given["system"].split()) in page.text
    assert [line.content for line in prompt.history] == [m["content"] for m in given["history"]]
    assert set(reasons(page, "chosen")) == {memory["text"] for memory in given["memories"]}
    assert (
        sum(share.tokens for share in page.response.context["spending"].shares) == given["tokens"]
    )


@pytest.mark.parametrize("fields", [{}, {"asker": "end_user", "user_id": "unknown"}])
def test_it_stores_nothing_and_is_not_use(visitor, api, fields):
    leave_unused(api.save("Answer briefly.", kind="preference"), days=91)
    housekeep()
    leave_unused(api.save(SALARY), days=10)
    with CaptureQueriesContext(connection) as queries:
        page = tried(visitor, "Remember that my salary review is in May.", **fields)
    assert "memory command" in page.text
    assert [query for query in queries if not query["sql"].startswith("SELECT")] == []


def test_it_says_what_was_held_back_and_sharing_lets_it_through(visitor, api, room):
    memory = api.save(SALARY)
    asked = {"text": "When is the salary review?", "asker": "teammate", "channel": room.channel}
    page = tried(visitor, **asked)
    assert (list(reasons(page, "held_back")), reasons(page, "chosen")) == ([SALARY], {})
    visitor.change("share", memory)
    assert reasons(tried(visitor, **asked), "chosen") == {SALARY: "Relevant to the turn"}


def test_it_says_why_a_memory_just_missed(visitor, api, chat):
    leave_unused(api.save("The dock was repainted in May."), days=1)
    api.save("The dock closes at six.", scope="channel", channel=chat.channel)
    api.save("The dock has room for forty boats. " * 12)
    api.save("Lunch is at noon.")
    assert reasons(tried(visitor, "What about the dock?"), "missed") == {
        "The dock closes at six.": "Kept for another channel",
        "Lunch is at noon.": "Not close enough",
    }
    assert "Did not fit the budget" in tried(visitor, "The dock?", budget_tokens=30).text


def test_bad_input_gets_the_form_back(visitor, api):
    for name in ("agent", "asker", "user_id", "channel", "budget_tokens", "text"):
        for bad in ("\x00", " ", "a\nb", "x" * 300):
            asked = {"text": "Hello", "asker": "end_user", "user_id": "ada", name: bad}
            assert "Show the context" in tried(visitor, **asked).text
