"""Writers that need the same rows in different orders. Only PostgreSQL lets them overlap fully."""

from functools import partial

import pytest

from memories.models import Channel, Memory, Notebook
from sessions_app.models import Message
from tests.faults.racing import each_together, together
from tests.support.api import Api, run_worker

pytestmark = [pytest.mark.exhaustive, pytest.mark.django_db(transaction=True)]

USERS = ("ann", "bob", "cy", "dee")
GONE = (404, 409)  # Deleted before a request, or during it.


def keep_busy(chat, *, scoped=False, rounds=2):
    """The statuses of one of each kind of write, `rounds` times over."""
    api, user = chat.api, chat.api.user_id
    scope = {"channel": chat.channel} if scoped else {}
    statuses = set()
    for number in range(rounds):
        said = {"role": "user", "speaker": user, "content": f"Remember that bay {number} is mine."}
        for method, path, body in (
            ("POST", f"{chat.path}messages/", {"messages": [said]}),
            ("POST", "memories/", {"text": f"Bay {number} is damp.", **scope}),
            ("POST", f"{chat.path}context/", {}),
            ("PUT", f"{chat.path}task/", {"text": "Drying the bays."}),
            ("PUT", f"channels/{chat.channel}/canvas/", {"text": f"{user} {number}"}),
            ("POST", "sessions/", {"channel": chat.channel}),
        ):
            statuses.add(api.send(method, path, body).status_code)
    return statuses


def test_end_users_who_forget_across_the_same_shared_rooms_all_succeed(api):
    people = [api.for_user(user) for user in USERS]
    rooms = {one: [one.chat(name, shared=True) for name in ("north", "south")] for one in people}
    for one in people:
        for room in rooms[one]:
            room.command("Remember that my locker is 4417.", speaker=one.user_id)

    def forget(number):
        one = people[number]
        return rooms[one][number % 2].command("Forget my locker.", speaker=one.user_id)["action"]

    assert each_together(forget, range(len(people))) == ["forget"] * len(people)
    assert not Memory.objects.exists()
    assert not Message.objects.filter(withheld=False).exists()


def test_searches_and_evicting_saves_do_not_trip_each_other(api, settings):
    settings.MEMORY_CAP = 12
    for number in range(12):
        api.save(f"Bay {number} is damp.", key=f"bay {number}")

    def search(_):
        return [len(api.search("Which bay is damp?", limit=12)) for _ in range(8)]

    def save(writer):
        for number in range(8):
            api.save(f"Bay {number} is damp, says {writer}.", key=f"bay {writer * 8 + number}")

    found = together(*(partial(call, number) for call in (search, save) for number in range(4)))
    assert all(all(counts) for counts in found[:4])
    assert len(api.texts()) == 12


def test_a_shared_room_can_be_deleted_while_end_users_work_in_it(api, owner_api):
    chats = [api.for_user(user).chat("lobby", shared=True) for user in USERS]
    for chat in chats:
        keep_busy(chat, scoped=True, rounds=1)

    *statuses, _ = together(
        *(partial(keep_busy, chat, scoped=True) for chat in chats),
        partial(owner_api.delete, f"channels/{chats[0].channel}/"),
    )

    assert set().union(*statuses) <= {200, 201, *GONE}
    assert not Channel.objects.exists()
    assert not Message.objects.exists()
    assert not [text for chat in chats for text in chat.api.texts() if "damp" in text]


def test_end_users_can_be_erased_while_they_and_others_work_in_shared_rooms(api):
    people = [api.for_user(user) for user in USERS]
    chats = [one.chat(name, shared=True) for one in people for name in ("north", "south")]
    for chat in chats:
        keep_busy(chat, rounds=1)
    doomed = [one.notebook.pk for one in people[:2]]

    statuses = together(
        *(partial(keep_busy, chat, rounds=1) for chat in chats),
        *(partial(api.delete, f"users/{user}/") for user in USERS[:2]),
        run_worker,
    )

    assert set().union(*statuses[:4]) <= {200, 201, *GONE}
    assert set().union(*statuses[4:8]) <= {200, 201}
    assert not Notebook.objects.filter(pk__in=doomed).exists()


def test_an_agent_can_be_retired_while_it_works(owner, owner_api):
    chats = [Api(owner, "scout", user_id=user).chat("lobby", shared=True) for user in USERS]
    for chat in chats:
        keep_busy(chat, rounds=1)

    *statuses, _, _ = together(
        *(partial(keep_busy, chat, scoped=True) for chat in chats),
        partial(owner_api.post, "agents/scout/retire/"),
        run_worker,
    )

    assert set().union(*statuses) <= {200, 201, 401, *GONE}
    assert not Notebook.objects.exists()
    assert not Memory.objects.exists()
