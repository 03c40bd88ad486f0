"""Messages are read once a call and with no lock held, and a crash lets nothing slip."""

from datetime import timedelta

import pytest
from celery import current_app
from django.db import connection
from django.utils import timezone

from sessions_app import tasks
from sessions_app.actions.forgetting import sweeping
from sessions_app.models import Message, Sweep
from tests.support.api import Api, run_worker
from tests.support.tools import use


@pytest.fixture
def scans(monkeypatch):
    """How many transactions were open at each scan."""
    depths, scan = [], sweeping.scan

    def watched(*args, **kwargs):
        depths.append(len(connection.atomic_blocks))
        return scan(*args, **kwargs)

    monkeypatch.setattr(sweeping, "scan", watched)
    return depths


def test_many_forget_commands_cost_one_scan_outside_the_lock(api, chat, scans):
    facts = [f"Kiln {number} fires at {611 + number * 2} degrees" for number in range(1, 6)]
    for fact in facts:
        api.save(fact)
    chat.say("It reached 613 again, is that bad?")
    chat.post(*({"role": "user", "content": f"Forget that {fact}"} for fact in facts))
    assert api.texts() == []
    assert scans == [len(connection.atomic_blocks)]
    assert "613" not in chat.prompt().replace(chat.id[:8], "")


@pytest.fixture
def interrupted(api, chat, monkeypatch):
    """The process died between forgetting and sweeping."""
    saved = api.save("My employer is Brandvold Marine")
    chat.say("Is Brandvold hiring?")
    for number in range(4):
        chat.say(f"What about option {number}?")
        chat.reply("Fine.")
    api.put(f"{chat.path}task/", {"text": "Write to Brandvold"})
    run_worker()
    with monkeypatch.context() as crashed:
        crashed.setattr(sweeping, "sweep", lambda notebook: None)
        api.delete(f"memories/{saved['id']}/")
    assert not Message.objects.filter(withheld=True).exists()


READERS = {
    "context": lambda chat: chat.prompt(),
    "summary": lambda chat: chat.state(),
    "search": lambda chat: chat.api.post("messages/search/", {"query": "hiring"}),
    "messages": lambda chat: chat.api.get(f"{chat.path}messages/"),
    "items": lambda chat: chat.api.get(f"{chat.path}items/"),
    "tool": lambda chat: use(chat, "search_channels", query="hiring"),
}


@pytest.mark.parametrize("reader", READERS)
def test_nothing_forgotten_is_served_after_a_crash(chat, interrupted, reader):
    assert "Brandvold" not in str(READERS[reader](chat))


def test_another_agent_in_the_room_is_not_served_it_either(owner, owner_api, chat, interrupted):
    second = Api(owner, "second")
    owner_api.put(f"channels/{chat.channel}/agents/second/")
    assert "Brandvold" not in str(second.post("messages/search/", {"query": "hiring"}))


def test_a_stranger_does_not_wait_for_it(stranger, interrupted):
    Api(stranger, "theirs").chat().prompt()
    assert Sweep.objects.exists()


def test_the_worker_finishes_it(interrupted, time_machine, monkeypatch):
    monkeypatch.setattr(tasks, "queue_on_commit", lambda name, pk: current_app.tasks[name](pk))
    time_machine.move_to(timezone.now() + timedelta(minutes=1))
    tasks.sweep()
    assert [m.content for m in Message.objects.filter(withheld=True)] == ["Is Brandvold hiring?"]
    assert not Sweep.objects.exists()
