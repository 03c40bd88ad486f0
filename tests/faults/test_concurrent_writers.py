from itertools import pairwise

import pytest

from memories.access import OPERATOR
from memories.actions.housekeeping import housekeep
from memories.actions.revise import revise
from memories.errors import NotFound
from memories.models import Account, Activity, Channel, Memory, Notebook, Revision, State, Verb
from sessions_app.models import Session
from tests.faults.racing import each_together, together
from tests.support.api import Api, run_worker

pytestmark = pytest.mark.django_db(transaction=True)


def test_sixteen_writers_never_take_an_account_past_the_cap(owner, settings):
    settings.MEMORY_CAP = 20
    agents = [Api(owner, "scout"), Api(owner, "scribe")]
    counts = []

    def write(writer):
        replies = []
        for number in range(4):
            replies.append(agents[writer % 2].save(f"Ticket {writer}-{number} is open."))
            counts.append(Memory.objects.filter(state=State.ACTIVE).count())
        return replies

    saved = [reply for replies in each_together(write, range(16)) for reply in replies]

    assert max(counts) == 20
    archived = [memory["id"] for api in agents for memory in api.memories(state="archived")]
    assert sorted(pk for reply in saved for pk in reply["evicted"]) == sorted(archived)
    assert len(archived) == 16 * 4 - 20


def test_eight_saves_of_one_fact_give_one_record_and_every_caller_its_id(api):
    replies = each_together(lambda _: api.send("POST", "memories/", {"text": "Tea"}), range(8))

    [memory] = api.memories()
    assert [reply.json()["id"] for reply in replies] == [memory["id"]] * 8
    assert sorted(reply.status_code for reply in replies) == [200] * 7 + [201]


def test_eight_saves_to_one_key_give_one_record_that_keeps_every_version(api):
    texts = [f"Staging is at host{number}." for number in range(8)]
    each_together(lambda text: api.save(text, key="staging"), texts)

    [memory] = api.memories()
    history = api.get(f"memories/{memory['id']}/history/")["results"]
    assert sorted(version["text"] for version in history) == texts


def test_one_of_eight_edits_of_the_same_version_wins(api):
    path = f"memories/{api.save('Draft')['id']}/"

    def edit(number):
        return api.send("PATCH", path, {"text": f"Edit {number}"}, headers={"If-Match": '"1"'})

    assert sorted(reply.status_code for reply in each_together(edit, range(8))) == [200] + [412] * 7


def test_two_writers_to_one_session_keep_their_runs_whole_and_in_order(chat):
    def converse(name):
        for number in range(10):
            chat.post(
                {"role": "user", "content": f"{name} {number} asks"},
                {"role": "assistant", "content": f"{name} {number} is answered"},
            )

    each_together(converse, ["left", "right"])

    history = chat.history()
    for name in ("left", "right"):
        asked = [text for text in history[::2] if text.startswith(name)]
        assert asked == [f"{name} {number} asks" for number in range(10)]
    for question, answer in list(pairwise(history))[::2]:
        assert answer == question.replace("asks", "is answered")


def test_parallel_retries_with_one_key_do_the_work_once(api, chat):
    body = {"messages": [{"role": "user", "content": "Remember that I prefer tea."}]}

    def post(_):
        return api.post(f"{chat.path}messages/", body, headers={"Idempotency-Key": "once"})

    first, *others = each_together(post, range(8))

    assert others == [first] * 7
    assert len(chat.history()) == len(api.memories()) == 1


def test_an_edit_that_read_its_memory_before_it_was_forgotten_is_refused(api):
    memory = Memory.objects.get(pk=api.save("My locker is 4417.")["id"])
    api.delete(f"memories/{memory.pk}/")

    with pytest.raises(NotFound):
        revise(actor=OPERATOR, memory=memory, text="My locker is 4418.")
    assert not Memory.objects.exists()


def test_edits_that_race_with_forgetting_leave_it_forgotten(api):
    for number in range(8):
        path = f"memories/{api.save(f'Locker {number} is mine.')['id']}/"
        edited, restored, _ = together(
            lambda path=path: api.send("PATCH", path, {"text": "That locker is yours."}),
            lambda path=path: api.send("POST", f"{path}restore/", {"version": 1}),
            lambda path=path: api.delete(path),
        )
        assert {edited.status_code, restored.status_code} <= {200, 404}

    assert not Memory.objects.exists()
    assert not Revision.objects.exists()
    assert api.search("locker") == []


def test_first_writes_of_a_new_end_user_share_one_account_and_notebook(owner):
    agents = [Api(owner, name, user_id="ann") for name in ("scout", "scribe")]

    def begin(number):
        api = agents[number % 2]
        api.save(f"Order {number} has shipped.")
        return api.chat("help", kind="dm").id

    sessions = each_together(begin, range(8))

    assert Account.objects.filter(user_id="ann").count() == 1
    assert Notebook.objects.filter(account__user_id="ann").count() == 2
    assert len(set(sessions)) == Session.objects.count() == Channel.objects.count() == 2
    assert [len(api.texts()) for api in agents] == [4, 4]


def test_workers_that_take_the_same_message_learn_it_once(api, chat):
    chat.say("I live in Lisbon.")
    together(*[run_worker] * 4)

    [memory] = api.memories()
    assert (memory["version"], len(memory["sources"])) == (1, 1)


def test_housekeeping_twice_at_once_archives_each_memory_once(api, settings):
    for user in ("ann", "bob", "cy"):
        for number in range(3):
            api.post("memories/", {"text": f"Order {number}"}, user_id=user)
    settings.STALE_DAYS = 0

    assert sum(tidied.archived for tidied in together(housekeep, housekeep)) == 9
    assert Activity.objects.filter(verb=Verb.ARCHIVED).count() == 9
