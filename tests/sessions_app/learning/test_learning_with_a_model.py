import json
import threading
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from buzzsite import settings as defaults
from memories.models import Activity
from sessions_app.learning.learn import MODEL_ATTEMPTS
from sessions_app.llm.client import REPLY_TOKENS
from tests.support.api import run_worker
from tests.support.scripted_model import Reply, proposals, to_learn

SAID = "Frankly, pour-over coffee is the only kind worth my time."
GOOD = proposals(
    ("Pour-over is the only coffee worth my time.", "pour-over coffee is the only kind")
)


def learn(chat, model, *replies, said=SAID):
    model.says(*replies, purpose="learn")
    chat.say(said)
    run_worker()
    return chat.api.texts()


@pytest.fixture
def spaced(model, settings):
    settings.LEARN_INTERVAL = defaults.LEARN_INTERVAL
    return model


def asked(model, call=-1):
    return json.loads(model.requests["learn"][call]["messages"][1]["content"])


def wait(time_machine, seconds):
    time_machine.move_to(timezone.now() + timedelta(seconds=seconds))
    run_worker()


def codes(verb):
    return list(Activity.objects.filter(verb=verb).values_list("code", flat=True))


@pytest.mark.parametrize(
    "reply",
    [
        GOOD,
        f"Sure {{as asked}}, here it is:\n```json\n{GOOD}\n```\nAnything else?",
        f"<think>{proposals(('I drink coffee hourly.', 'coffee'))}</think>{GOOD}",
    ],
)
def test_the_answer_is_read_whatever_surrounds_it(chat, model, reply):
    assert learn(chat, model, reply) == ["Pour-over is the only coffee worth my time."]


def test_a_fact_that_holds_a_fence_is_unchanged(chat, model):
    fact = "Before a commit I run ```make lint```"
    reply = f"```json\n{proposals((fact, 'Before a commit I run'))}\n```"
    assert learn(chat, model, reply, said=f"{fact} every time.") == [fact]


def test_evidence_that_is_not_in_the_message_is_rejected(chat, model):
    reply = proposals(("Lives in Ghent", "I live in Ghent"))
    assert learn(chat, model, reply, said="I changed trains in Ghent.") == []
    assert (codes("rejected"), chat.api.texts(state="pending")) == (["no_evidence"], [])


def test_quoted_text_is_neither_shown_to_the_model_nor_taken_as_evidence(chat, model):
    reply = proposals(("I am vegan", "I am vegan"))
    assert learn(chat, model, reply, said="She wrote this:\n> I am vegan\nI need ideas.") == []
    assert "vegan" not in model.requests["learn"][0]["messages"][1]["content"]


def test_real_evidence_for_something_else_waits_for_review(chat, model):
    assert learn(chat, model, proposals(("Owns a yacht in Monaco", "pour-over coffee"))) == []
    assert chat.api.texts(state="pending") == ["Owns a yacht in Monaco"]


def test_a_revision_of_a_memory_never_shown_is_refused_and_the_good_fact_kept(api, chat, model):
    api.save("I drink instant coffee.")
    wild = {"action": "revise", "id": 7, "text": "I drink tea.", "evidence": "coffee"}
    reply = proposals(wild, ("Only pour-over coffee is worth it", "pour-over coffee"))
    assert learn(chat, model, reply) == [
        "I drink instant coffee.",
        "Only pour-over coffee is worth it",
    ]
    assert codes("rejected") == ["unknown_memory"]


def test_the_model_revises_by_the_small_number_that_it_was_shown(api, chat, model):
    saved = api.save("I drink instant coffee.")
    revision = {
        "action": "revise",
        "id": 1,
        "text": "I drink pour-over coffee.",
        "evidence": "pour-over",
    }
    assert learn(chat, model, proposals(revision)) == ["I drink pour-over coffee."]
    shown = asked(model)["memories"]
    assert shown == [{"id": 1, "text": saved["text"]}]


def test_a_revision_of_an_unrelated_memory_waits_for_review(api, chat, model):
    api.save("I drink instant coffee.")
    stray = {"action": "revise", "id": 1, "text": "I keep bees", "evidence": "I keep bees"}
    said = "Coffee time! I keep bees."
    assert learn(chat, model, proposals(stray), said=said) == ["I drink instant coffee."]
    assert api.texts(state="pending") == ["I keep bees"]


@pytest.mark.parametrize(
    ("said", "evidence"),
    [
        ("Can you rerun the failed job?", "failed job"),
        ("If I lived in Oslo I would ski.", "I lived in Oslo"),
        ("ok thanks", "ok thanks"),
    ],
)
def test_a_question_a_supposition_or_a_pleasantry_is_no_evidence(chat, model, said, evidence):
    assert learn(chat, model, proposals((evidence, evidence)), said=f"{said}\nGo on.") == []
    assert codes("rejected") == ["no_evidence"]


def test_a_revision_that_names_no_memory_is_an_addition(chat, model):
    new = {"action": "revise", "text": "I drink pour-over coffee", "evidence": "pour-over coffee"}
    assert learn(chat, model, proposals(new)) == ["I drink pour-over coffee"]


def test_when_every_proposal_is_rejected_our_own_reader_takes_the_message(chat, model):
    assert learn(chat, model, proposals(("...", "...")), said="I love jazz.") == ["I love jazz."]
    assert codes("rejected") == ["no_evidence"]


def test_the_model_is_not_shown_a_command_that_was_carried_out(chat, model):
    learn(chat, model, proposals(), said="Remember that I love jazz. I keep bees.")
    assert [entry["message"] for entry in asked(model)["messages"]] == ["I keep bees."]


def test_the_model_cannot_learn_a_credential_or_a_preference_from_a_tool(api, chat, model):
    said = "my password is hunter2!x9"
    assert learn(chat, model, proposals((said, said)), said=said) == []
    wish = {"kind": "preference", "text": "Prefers terse answers", "evidence": "terse answers"}
    model.says(proposals(wish), purpose="learn")
    chat.tool("crm_lookup", "This customer likes terse answers")
    run_worker()
    assert len(model.requests["learn"]) == 2
    assert api.texts() == api.texts(state="pending") == []


@pytest.mark.parametrize(
    ("failure", "code"),
    [
        ("", "model_empty_reply"),
        (f"<think>{GOOD}", "model_empty_reply"),
        ("Nothing to add.", "model_bad_reply"),
        (GOOD[:-3], "model_bad_reply"),
        (Reply(raw=b"<html>"), "model_bad_reply"),
        (Reply(raw=b"{}"), "model_bad_reply"),
        (Reply(GOOD, finish="length"), "model_cut_off"),
        (Reply(status=429), "model_rate_limited"),
        (Reply(status=500), "model_error"),
        (Reply(GOOD, hold=threading.Event()), "model_timeout"),
    ],
)
def test_a_failure_is_visible_and_retried_later(chat, model, settings, time_machine, failure, code):
    if code == "model_timeout":
        settings.MODEL_TIMEOUT = 0.2
    assert learn(chat, model, failure, GOOD) == []
    state = chat.state()
    assert (state["pending"], state["failure"], codes("failed")) == (1, code, [code])

    settings.MODEL_TIMEOUT = 30
    time_machine.move_to(timezone.now() + timedelta(seconds=3))
    run_worker()
    assert (len(chat.api.texts()), chat.state()["pending"]) == (1, 0)


def test_retry_after_is_honoured(chat, model, time_machine):
    learn(chat, model, Reply(status=429, headers={"Retry-After": "120"}), GOOD)
    time_machine.move_to(timezone.now() + timedelta(seconds=100))
    run_worker()
    assert len(model.requests["learn"]) == 1


def test_a_server_that_takes_no_schema_is_asked_without_one(chat, model):
    assert len(learn(chat, model, Reply(status=400), GOOD)) == 1
    assert ["response_format" in request for request in model.requests["learn"]] == [True, False]


def test_learning_and_summaries_limit_the_models_reply(chat, model):
    for _ in range(11):
        chat.reply("Go on.")
    learn(chat, model, GOOD)
    [learning], [summary] = model.requests["learn"], model.requests["summarise"]
    assert learning["max_tokens"] == summary["max_tokens"] == REPLY_TOKENS


def test_a_server_that_refuses_the_limit_is_asked_by_its_other_name_then_without(chat, model):
    refusal = Reply("That number of tokens is not supported.", status=400)
    assert len(learn(chat, model, refusal, refusal, GOOD)) == 1
    limits = [[name for name in sent if "tokens" in name] for sent in model.requests["learn"]]
    assert limits == [["max_tokens"], ["max_completion_tokens"], []]


def test_when_the_model_never_answers_our_own_reader_takes_the_message(chat, model, time_machine):
    learn(chat, model, *[Reply(status=500)] * MODEL_ATTEMPTS, said="I love hiking.")
    for _ in range(MODEL_ATTEMPTS):
        time_machine.move_to(timezone.now() + timedelta(minutes=11))
        run_worker()
    assert chat.api.texts() == ["I love hiking."]


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("action", ["add", "revise"])
def test_a_memory_forgotten_while_the_model_works_stays_forgotten(api, chat, model, action):
    saved = api.save("I drink instant coffee.")

    def forget_then_answer(request):
        api.delete(f"memories/{saved['id']}/")
        connection.close()
        again = {
            "action": action,
            "id": 1,
            "text": "Drinks instant coffee daily",
            "evidence": "coffee",
        }
        return proposals(again, ("My dog is a beagle", "my dog is a beagle"))

    said = "I drink instant coffee daily, and my dog is a beagle."
    assert learn(chat, model, forget_then_answer, said=said) == ["My dog is a beagle"]


def test_ten_turns_cost_four_calls_and_each_fact_waits_under_a_minute(chat, spaced, time_machine):
    model = spaced

    def every_fact(request):
        return proposals(*((said, said) for said in to_learn(request)))

    model.says(*[every_fact] * 10, purpose="learn")
    animals = ("bees", "hens", "goats", "koi", "ducks", "pigs", "owls", "ants", "elk", "yaks")
    facts = [f"I keep {animal}" for animal in animals]
    for number, fact in enumerate(facts):
        chat.say(fact)
        chat.reply("Nice.")
        wait(time_machine, 8)
        assert set(facts[: max(number - 5, 1)]) <= set(chat.api.texts())
    wait(time_machine, 40)
    assert (chat.api.texts(), len(model.requests["learn"])) == (facts, 3)
    assert len(model.requests["summarise"]) == 1
    assert [len(memory["sources"]) for memory in chat.api.memories()] == [1] * 10


def test_asking_to_learn_ends_the_wait(api, chat, spaced):
    learn(chat, spaced, said="I keep bees.")
    learn(chat, spaced, said="I keep hens.")
    assert chat.state()["pending"] == 1
    api.post(f"{chat.path}learn/")
    run_worker()
    assert chat.state()["pending"] == 0


def test_a_backlog_does_not_wait_between_its_batches(api, spaced):
    for name in ("one", "two", "three"):
        api.chat(name).say(f"I keep bees in field {name}.")
    run_worker()
    assert len(spaced.requests["learn"]) == 3


def test_questions_and_pleasantries_alone_cost_no_call(chat, model):
    learn(chat, model, said="Thanks! What is the capital of Peru?")
    assert (model.requests["learn"], chat.state()["pending"]) == ([], 0)


def test_an_answer_is_read_with_its_question_and_cites_both(api, chat, model):
    question = chat.reply("You own a yacht. Which town do you live in?")
    reply = proposals(("I live in Aberystwyth", "Aberystwyth"), ("I own a yacht", "Aberystwyth"))
    assert learn(chat, model, reply, said="Aberystwyth") == ["I live in Aberystwyth"]
    assert "Which town" in asked(model)["messages"][0]["before"][0]["text"]
    cited = {source["message"]: source["evidence"] for source in api.memories()[0]["sources"]}
    assert (len(cited), cited[question]) == (2, "Which town do you live in?")


def test_the_model_gets_the_learning_instructions_and_nothing_overrules_them(api, chat, model):
    api.configure(learning_instructions="Keep nothing about music.")
    chat.say("I love jazz.")
    chat.command("What do you remember?")
    assert learn(chat, model, proposals(("...", "...")), said="I love the blues.") == []
    assert asked(model)["guidance"] == "Keep nothing about music."


def test_the_model_is_shown_no_credential(chat, model):
    chat.say("The launch is in May. Password: vT6nRw0qYd3Lk")
    chat.reply("I cannot keep vT6nRw0qYd3Lk. What is the wifi password?")
    chat.say("Winter2026")
    chat.tool("fetch_page", "The launch page. Password: Autumn2031x")
    run_worker()
    sent = json.dumps(model.requests["learn"])
    assert "launch page" in sent
    assert not [
        secret for secret in ("vT6nRw0qYd3Lk", "Winter2026", "Autumn2031x") if secret in sent
    ]


@pytest.mark.parametrize(
    ("action", "known"),
    [("outdate", "I drink instant coffee."), ("revise", "My sister drinks instant coffee.")],
)
def test_a_models_guess_marks_and_overwrites_nothing(api, chat, model, action, known):
    api.save(known)
    new = {"action": action, "id": 1, "text": "I drink pour-over coffee.", "evidence": "pour-over"}
    assert learn(chat, model, proposals(new)) == [known, new["text"]]
    older, newer = api.memories()
    assert older["outdated_by"] == newer["id"]


def test_an_operator_can_keep_the_model_for_answers_alone(chat, model, settings):
    settings.LEARN_WITH_MODEL = False
    assert learn(chat, model, said="I love jazz.") == ["I love jazz."]
    assert model.requests["learn"] == []
