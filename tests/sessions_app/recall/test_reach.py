"""Where a passage may come from, and where it must never go."""

import json

import pytest
from django.db import connection, transaction

from memories.access import OPERATOR
from sessions_app.actions.contexts import build_context
from sessions_app.models import Message
from sessions_app.recall import history
from tests.sessions_app.recall.conftest import bury, recalled, tell
from tests.support.api import Api, run_worker

SECRET = "The Wexford merger closes in October."
ASKED = "When does the merger close?"


@pytest.fixture
def told(api):
    """A DM in which the secret was told, some turns ago."""
    dm = api.chat("private", kind="dm")
    tell(dm, SECRET)
    bury(dm)
    return dm


def test_by_default_only_the_same_session_recalls_it_until_its_reset(api, chat, told):
    assert recalled(told, ASKED) == SECRET
    assert "Wexford" not in chat.prompt(query=ASKED)
    api.post(f"{told.path}reset/")
    assert "Wexford" not in told.prompt(query=ASKED)


def test_everywhere_reaches_other_channels_and_earlier_chats(api, chat, told):
    api.configure(recall_history="everywhere")
    assert f", in private]\nuser: {SECRET}" in chat.context(query=ASKED)["system"]
    api.post(f"{told.path}reset/")
    assert recalled(told, ASKED) == SECRET


@pytest.mark.parametrize(
    "setting",
    [{"recall_history": "off"}, {"add_history_to_messages": False}, {"read_chat_history": False}],
)
def test_it_can_be_turned_off(api, told, setting):
    api.configure(**{"recall_history": "everywhere", **setting})
    assert "Wexford" not in told.prompt(query=ASKED)


def test_an_unknown_setting_is_refused(api, owner_api):
    owner_api.patch("agents/scout/", {"recall_history": "all"}, expect=400)


def test_a_thread_of_its_own_recalls_no_sibling(api):
    api.configure(thread_scoped_sessions=True)
    one, two = api.chat(thread="one"), api.chat(thread="two")
    tell(one, SECRET)
    bury(one)
    assert recalled(one, ASKED) == SECRET
    assert "Wexford" not in two.prompt(query=ASKED)


@pytest.mark.parametrize("speak_freely", [False, True])
@pytest.mark.parametrize("speaker", ["owner", "teammate"])
def test_a_room_with_other_people_gets_only_its_own(api, room, told, speaker, speak_freely):
    api.configure(recall_history="everywhere", speak_freely=speak_freely)
    tell(room, "The merger party is on the roof.", speaker="teammate")
    bury(room, speaker="owner")
    room.say(ASKED, speaker=speaker)
    prompt = room.prompt()
    assert "teammate: The merger party" in prompt
    assert "Wexford" not in prompt


def test_no_end_user_recalls_another_nor_the_owner(api, told):
    api.configure(recall_history="everywhere")
    ana, bo = api.for_user("ana"), api.for_user("bo")
    tell(ana.chat("one"), "My merger is with Carlow.")
    tell(ana.chat("lobby", shared=True), "The merger lawyer is Ms Byrne.", speaker="ana")
    assert "Carlow" in recalled(ana.chat("two"), ASKED)
    for other in (bo.chat("one"), bo.chat("two", kind="dm"), api.chat("one")):
        prompt = other.prompt(query=ASKED)
        assert "Carlow" not in prompt
        assert "Byrne" not in prompt
    assert "Wexford" not in bo.chat("one").prompt(query=ASKED)


def test_another_agent_recalls_nothing_of_this_ones_dm(owner, told):
    other = Api(owner, "other")
    other.configure(recall_history="everywhere")
    assert "Wexford" not in other.chat("private", kind="dm").prompt(query=ASKED)


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("few", [100, 0], ids=["each channel read", "totals read"])
def test_the_index_follows_every_channel(api, owner_api, chat, monkeypatch, few):
    monkeypatch.setattr(history, "FEW_CHANNELS", few)
    api.configure(recall_history="everywhere")
    deals = api.chat("deals")
    assert recalled(chat, ASKED) == ""
    tell(deals, SECRET)
    assert recalled(chat, ASKED) == SECRET
    owner_api.delete(f"channels/{deals.channel}/agents/scout/")
    assert recalled(chat, ASKED) == ""
    owner_api.put(f"channels/{deals.channel}/agents/scout/")
    assert recalled(chat, ASKED) == SECRET


@pytest.mark.django_db(transaction=True)
def test_what_was_rolled_back_leaves_no_mark_on_the_index(chat):
    with transaction.atomic():
        tell(chat, "The merger is off.")
        bury(chat)
        assert recalled(chat, ASKED) == "The merger is off."
        transaction.set_rollback(True)
    tell(chat, SECRET)
    bury(chat)
    assert recalled(chat, ASKED) == SECRET


def test_forgetting_reaches_passages_and_traces(api, chat, told):
    api.configure(recall_history="everywhere")
    trace = chat.context(query=ASKED)["trace"]
    assert "Wexford" in json.dumps(api.get(f"traces/{trace}/"))
    api.delete(f"memories/{api.save(SECRET)['id']}/")
    assert "Wexford" not in told.prompt(query=ASKED) + chat.prompt(query=ASKED)
    assert "Wexford" not in json.dumps(api.get(f"traces/{trace}/"))


def test_a_stale_index_still_serves_no_withheld_message(told):
    assert recalled(told, ASKED) == SECRET
    Message.objects.filter(position=1).update(withheld=True)
    assert recalled(told, ASKED) == ""


def test_a_tools_result_is_no_passage(chat):
    tell(chat, SECRET, "tool", name="fetch")
    bury(chat)
    assert recalled(chat, ASKED) == ""


@pytest.mark.parametrize("worker", [False, True])
def test_a_credential_is_masked_wherever_the_cut_falls(chat, worker):
    tell(chat, "The router is in the hall. " * 10 + "The router password is:\nTr0ub4dor-horse9")
    tell(chat, "What is the router's admin password?", "assistant")
    tell(chat, "k7Qm2xVb9pLw")
    bury(chat)
    if worker:
        run_worker()
    text = recalled(chat, "router admin password k7Qm2xVb9pLw Tr0ub4dor-horse9")
    assert text.count("[credential]") == 2
    assert "Tr0ub4dor" not in text
    assert "k7Qm2xVb9pLw" not in text


def test_no_passage_or_vector_is_stored_in_clear(told, embedder):
    run_worker()
    assert recalled(told, ASKED) == SECRET
    stored = b""
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{table}"')
            cells = (cell for row in cursor.fetchall() for cell in row)
            stored += b"".join(
                bytes(c) if isinstance(c, bytes | memoryview) else str(c).encode() for c in cells
            )
    vector = Message.objects.get(position=1).vector
    assert float(vector @ embedder.embed([SECRET])[0]) > 0.99
    assert b"Wexford" not in stored
    assert vector.astype("<f2").tobytes()[:16] not in stored


@pytest.mark.parametrize("setting", ["session", "everywhere"])
def test_a_context_with_no_session_recalls_only_under_everywhere(api, told, setting):
    api.configure(recall_history=setting)
    context = build_context(actor=OPERATOR, notebook=api.notebook, session=None, query=ASKED)
    assert ("Wexford" in context.prompt.system) == (setting == "everywhere")
    traced = api.get(f"traces/{context.trace.pk}/")["session"]["passages"]
    assert len(traced) == len(context.prompt.passages)


def test_what_is_off_the_record_is_never_recalled(chat):
    chat.say(f"Off the record: {SECRET}")
    chat.reply("I will not mention Wexford or the merger.")
    bury(chat)
    assert "Wexford" not in chat.prompt(query=ASKED)
