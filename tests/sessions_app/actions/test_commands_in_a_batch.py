"""A call's messages are stored at once, and its commands then carried out one by one."""

from datetime import timedelta

import pytest
from django.db import OperationalError
from django.utils import timezone

from memories.access import SERVICE
from sessions_app.actions import obeying
from sessions_app.actions.drafts import Draft
from sessions_app.actions.messages import store_messages
from sessions_app.learning.queue import COMMAND_LEASE
from sessions_app.models import Message, Session
from sessions_app.tasks import learn
from tests.support.api import run_worker


def said(*texts):
    return [{"role": "user", "content": text} for text in texts]


def actions(posted):
    return [command["action"] for command in posted["commands"]]


def kept(api):
    return sorted(text.lower().rstrip(".") for text in api.texts())


def store_and_die(chat, *texts):
    session, drafts = Session.objects.get(pk=chat.id), [Draft("user", text) for text in texts]
    store_messages(actor=SERVICE, notebook=chat.api.notebook, session=session, drafts=drafts)


def fail_from(monkeypatch, error, *, call):
    real, calls = obeying.carry_out, []

    def carry_out(*args):
        calls.append(args)
        if len(calls) >= call:
            raise error
        return real(*args)

    monkeypatch.setattr(obeying, "carry_out", carry_out)


@pytest.mark.parametrize("again", ["Remember that I live in Porto.", "I live in Porto."])
def test_what_is_said_anew_after_a_forget_in_the_same_call_is_kept(api, chat, again):
    posted = chat.post(*said("I live in Porto.", "Forget that I live in Porto.", again))
    run_worker()
    assert actions(posted)[0] == "forget"
    assert kept(api) == ["i live in porto"]
    assert [str(m.pk) for m in Message.objects.filter(withheld=False)] == posted["ids"][2:]


def test_a_value_can_change_and_change_back_in_one_call(api, chat):
    texts = [f"Remember that standup is at {time}." for time in ("09:15", "10:30", "09:15")]
    assert actions(chat.post(*said(*texts))) == ["remember"] * 3
    assert kept(api) == ["standup is at 09:15"]


def test_the_worker_finishes_a_dead_requests_commands_in_order(api, chat, time_machine):
    store_and_die(
        chat, "I live in Porto.", "Forget where I live.", "I prefer tea.", "Remember that 3 is odd."
    )
    learn(api.notebook.pk)
    assert api.texts() == ["I live in Porto."]  # The request may be alive, and nothing passes it.
    time_machine.move_to(timezone.now() + COMMAND_LEASE + timedelta(seconds=1))
    learn(api.notebook.pk)
    assert kept(api) == ["3 is odd", "i prefer tea"]
    assert chat.state()["pending"] == 0


def test_commands_that_meet_a_busy_database_are_postponed(api, chat, monkeypatch, time_machine):
    with monkeypatch.context() as patch:
        fail_from(patch, OperationalError("database is locked"), call=2)
        posted = chat.post(*said(*(f"Remember that bay {n} is damp." for n in "ABC")))
    assert actions(posted) == ["remember", "postponed", "postponed"]
    time_machine.move_to(timezone.now() + COMMAND_LEASE + timedelta(seconds=1))
    learn(api.notebook.pk)
    assert len(api.texts()) == 3


def test_a_retry_of_a_request_that_died_stores_nothing_twice(api, chat, monkeypatch, time_machine):
    def post():
        body = {"messages": said("Remember that bay 7 is damp.")}
        return api.send("POST", f"{chat.path}messages/", body, headers={"Idempotency-Key": "k"})

    with monkeypatch.context() as patch:
        fail_from(patch, RuntimeError(), call=1)
        assert post().status_code == 500
    time_machine.move_to(timezone.now() + COMMAND_LEASE + timedelta(seconds=1))
    retried = post()
    learn(api.notebook.pk)
    assert (retried.status_code, actions(retried.json())) == (201, ["postponed"])
    assert (len(chat.history()), kept(api)) == (1, ["bay 7 is damp"])


def test_a_command_that_keeps_failing_is_reported_and_then_passed(
    api, chat, monkeypatch, time_machine
):
    store_and_die(chat, "Remember that bay 7 is damp.", "I prefer tea.")
    fail_from(monkeypatch, RuntimeError(), call=1)
    for _ in range(obeying.MOST_ATTEMPTS):
        assert api.texts() == []
        time_machine.move_to(timezone.now() + timedelta(minutes=5))
        learn(api.notebook.pk)
    assert api.texts() == ["I prefer tea."]
    assert api.owner.activity.filter(verb="failed").count() == 1
