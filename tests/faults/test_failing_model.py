"""The real worker, with a model server that hangs or is away."""

import os
import signal
import threading

import pytest

from tests.faults.calls import Remote
from tests.support.database import migrated
from tests.support.scripted_model import Reply, ScriptedModel, proposals
from tests.support.server import Server, wait_until

pytestmark = pytest.mark.slow

LISBON = proposals(("Lives in Lisbon", "I live in Lisbon"))


@pytest.fixture(scope="module")
def scripted():
    with ScriptedModel() as model:
        yield model


@pytest.fixture(scope="module")
def server(scripted, tmp_path_factory):
    env = {"BUZZSITE_MODEL_BASE_URL": scripted.url}
    with Server(migrated(tmp_path_factory.mktemp("data")), env) as server:
        yield server


@pytest.fixture(scope="module")
def agent(server):
    return Remote(server, server.token("owner", "scout"))


@pytest.fixture
def release(scripted):
    scripted.requests["learn"].clear()
    yield (event := threading.Event())
    event.set()


def test_a_worker_killed_in_mid_extraction_loses_and_repeats_nothing(
    server, scripted, agent, release
):
    api = agent.for_user("ann")
    scripted.says(Reply(LISBON, hold=release), LISBON, purpose="learn")
    said = api.chat().say("I live in Lisbon.")
    wait_until(lambda: scripted.requests["learn"], "the model to be asked")

    os.kill(*server.pids("worker"), signal.SIGKILL)
    release.set()
    server.settle(timeout=120)

    [memory] = api.memories()
    assert (memory["text"], memory["version"]) == ("Lives in Lisbon", 1)
    assert [source["message"] for source in memory["sources"]] == [said]
    assert len(scripted.requests["learn"]) == 2


def test_a_model_that_hangs_leaves_the_worker_free_for_other_work(server, scripted, agent, release):
    def hang(request):
        release.wait()
        return LISBON

    people = [agent.for_user(f"user {number}") for number in range(10)]
    scripted.says(*[hang] * len(people), purpose="learn")
    for api in people:
        api.chat().say("I live in Lisbon.")
    wait_until(lambda: len(scripted.requests["learn"]) >= 4, "the model to be asked")

    # A task that waited for a thread would get one only when a call timed out, after a minute.
    for number in range(2):
        people[0].chat().reply(f"Noted, {number}.")
        wait_until(lambda: server.health().get("backlog") == len(people), "embedding", timeout=25)
    people[0].save("Standup is at 09:15.")
    assert people[0].search("standup") == ["Standup is at 09:15."]

    release.set()
    server.settle()
    assert all("Lives in Lisbon" in api.texts() for api in people)


def test_saving_and_recall_go_on_while_the_model_server_is_gone(scripted, agent):
    scripted.__exit__()
    chat = agent.chat()
    chat.say("I live in Lisbon.")
    wait_until(lambda: chat.state()["failure"] == "model_unreachable", "the failure to show")

    agent.save("Standup is at 09:15.")
    assert chat.command("Remember that I prefer tea.")["action"] == "remember"
    assert "09:15" in agent.search("standup")[0]
    assert "09:15" in chat.prompt(query="When is standup?")
    assert chat.state()["pending"] == 1
