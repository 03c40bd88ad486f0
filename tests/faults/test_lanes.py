import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from sessions_app import tasks
from sessions_app.lanes import Lanes
from sessions_app.learning import batches
from tests.support.api import Api
from tests.support.scripted_model import proposals, to_learn


@pytest.mark.parametrize(("count", "key"), [(1, "other"), (2, "slow")], ids=["full", "same key"])
def test_a_job_that_cannot_start_frees_its_thread_and_runs_once_later(count, key):
    lanes, done = Lanes(count), []
    started, release = threading.Event(), threading.Event()

    def slow():
        started.set()
        release.wait(30)

    with ThreadPoolExecutor(1) as pool:
        pool.submit(lanes.run, "slow", slow)
        started.wait(30)
        for _ in range(3):
            lanes.run(key, lambda: done.append(key))
        assert done == []
        release.set()
    assert done == [key]


def test_a_job_that_fails_gives_up_its_lane():
    lanes, done = Lanes(1), []
    with pytest.raises(ZeroDivisionError):
        lanes.run("key", lambda: 1 / 0)
    lanes.run("key", lambda: done.append("again"))
    assert done == ["again"]


@pytest.mark.django_db(transaction=True)
def test_owners_take_turns_however_many_end_users_one_has(api, stranger, model, monkeypatch):
    monkeypatch.setattr(tasks, "_lanes", Lanes(1))  # So that the order is certain.
    monkeypatch.setattr(batches, "MOST_MESSAGES", 1)
    backlogs = [api.for_user(name).chat() for name in ("ann", "bob", "cy", "dee", "eve")]
    for chat in backlogs:
        chat.post(*({"role": "user", "content": f"{chat.api.user_id} says {n}"} for n in range(3)))
    other = Api(stranger, "scout").chat()
    other.say("stranger says 0")

    def the_rest_arrive(request):
        for chat in (*backlogs[1:], other):
            tasks.learn(chat.api.notebook.pk)
        connection.close()
        return proposals()

    model.says(the_rest_arrive, purpose="learn")
    tasks.learn(backlogs[0].api.notebook.pk)
    asked = [said for request in model.requests["learn"] for said in to_learn(request)]
    assert asked[:2] == ["ann says 0", "stranger says 0"]
    assert [text[-1] for text in asked[2:]] == list("0000" + "11111" + "22222")
