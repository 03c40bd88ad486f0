import subprocess
import sys
import threading
import time
import uuid
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

from buzzsite.client import Client, Conflict, Invalid, NotFound, ServerError, Unreachable
from tests.support.server import free_port
from tests.support.talking import answered, said

COLLISION = {"code": "collision", "message": "Try again.", "field": None}
ALONE = """
import sys
from buzzsite.client import Client
assert not {"django", "pydantic"} & sys.modules.keys()
sys.modules.update(buddy=None, agents=None, langgraph=None)
for adapter in ("buddy", "openai_agents", "langgraph"):
    try:
        __import__(f"buzzsite.client.{adapter}")
    except ImportError as error:
        print(error)
"""


class Flaky(BaseHTTPRequestHandler):
    """A proxy that plays its server's `faults`, one a request, and then behaves."""

    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        fault = self.server.faults.pop(0) if self.server.faults else None
        if isinstance(fault, httpx.Response):
            reply = fault
        else:
            url, headers = self.server.target + self.path, dict(self.headers)
            reply = httpx.request(
                self.command, url, content=body, headers=headers, verify=False, timeout=60
            )
        if fault != "lose the answer":
            self.send_response_only(reply.status_code)
            for name, value in reply.headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.content)

    do_GET = do_POST = do_PATCH = do_DELETE = relay


@pytest.fixture
def flaky(server, tokens, user):
    with ThreadingHTTPServer(("127.0.0.1", 0), Flaky) as proxy:
        proxy.target, proxy.faults = server.url, []
        threading.Thread(target=proxy.serve_forever, args=[0.02], daemon=True).start()
        with Client(
            f"http://127.0.0.1:{proxy.server_port}", tokens["agent"], user_id=user
        ) as client:
            yield client, proxy.faults
        proxy.shutdown()


def test_a_memory_is_saved_corrected_restored_and_forgotten(memory):
    then = datetime(2024, 3, 1, tzinfo=UTC)
    saved = memory.remember("Standup is at 09:15.", topics=["work"], observed_at=then)
    assert (saved.observed_at, saved.topics, saved.evicted) == (then, ["work"], [])
    memory.update(saved.id, "Standup is at 10:30.", version=saved.version)
    with pytest.raises(Conflict):
        memory.update(saved.id, "Standup is at noon.", version=saved.version)
    assert [found.text for found in memory.recall("daily meeting")] == ["Standup is at 10:30."]
    assert len(memory.history(saved.id)) == 2
    assert memory.restore(saved.id, version=1).text == "Standup is at 09:15."
    memory.forget(saved.id)
    with pytest.raises(NotFound):
        memory.get(saved.id)


def test_a_session_carries_out_commands_and_gives_a_prompt(memory):
    chat = memory.session("support")
    assert chat.say("Remember that I prefer bullet points.").commands[0].action == "remember"
    chat.reply("OK.")
    chat.say("Sum up the plan.")
    system, *history = chat.context().messages()
    assert "bullet points" in system["content"]
    assert history[1:] == [answered(), said("Sum up the plan.")]
    assert memory.search_messages("plan")[0].content == "Sum up the plan."
    chat.reset()
    assert chat.messages() == []


def test_lists_follow_every_page(memory):
    chat, texts = memory.session("long"), [f"Note {number}." for number in range(501)]
    chat.post([{"role": "system", "content": text} for text in texts])
    assert [message.content for message in chat.messages()] == texts


def test_names_stay_names_in_a_url(connection, user):
    odd = connection.for_user(f"{user}/../?#é")
    odd.write_file("notes/a b?#%.md", "Hello.")
    assert odd.read_file("notes/a b?#%.md").text == "Hello."
    for path in ("../core/", ".."):
        with pytest.raises(Invalid):
            odd.write_file(path, "Hello.")
    with pytest.raises(NotFound):
        odd.forget("../core")
    connection.erase_user(odd.user_id)
    with pytest.raises(NotFound):
        odd.read_file("notes/a b?#%.md")


@pytest.mark.parametrize("text", ["", "a\x00b", "\ud800", "x" * 70_000], ids=range(4))
def test_a_refusal_names_its_field(memory, text):
    with pytest.raises(Invalid) as refusal:
        memory.remember(text)
    assert refusal.value.field == "text"


def test_a_rooms_history_cannot_be_erased_by_an_agent(memory):
    room = memory.session("team")
    room.say("Hello.")
    with pytest.raises(Conflict):
        room.erase_items()
    assert len(room.items()) == 1


def test_a_write_whose_answer_was_lost_is_made_once(flaky):
    client, faults = flaky
    chat, saved = client.session("support"), client.remember("I like tea.")
    faults.append("lose the answer")
    chat.say("Hello.")
    assert len(chat.messages()) == 1
    faults.append("lose the answer")
    with pytest.raises(Unreachable):
        client.update(saved.id, "I like coffee.", version=saved.version)
    faults.append("lose the answer")
    client.forget(saved.id)
    assert client.memories() == []


def test_a_retry_waits_as_long_as_it_is_asked_to(flaky):
    client, faults = flaky
    faults.append(httpx.Response(503, headers={"Retry-After": "1"}))
    started = time.monotonic()
    assert client.memories() == []
    assert time.monotonic() - started >= 1


def test_a_wrong_address_is_a_clear_error(server):
    with pytest.raises(Unreachable, match="No answer from 127"):
        Client(f"http://127.0.0.1:{free_port()}", "bz_token", retries=0).memories()
    with pytest.raises(ServerError, match="Check the URL"):
        Client(f"{server.url}/elsewhere", "bz_token").memories()


def test_it_needs_no_django_and_names_a_missing_extra():
    printed = subprocess.run([sys.executable, "-c", ALONE], capture_output=True, text=True)
    assert "buzzsite[buddy]" in printed.stdout, printed.stderr
    assert "buzzsite[openai-agents]" in printed.stdout
    assert "buzzsite-client[langgraph]" in printed.stdout


@pytest.mark.parametrize(
    ("url", "token", "field"),
    [
        (None, "bz_token", "url"),
        ("127.0.0.1:8000", "bz_token", "url"),
        ("http://127.0.0.1:port", "bz_token", "url"),
        ("http://127.0.0.1:8000/?user_id=alice", "bz_token", "url"),
        ("http://127.0.0.1:8000", None, "token"),
    ],
)
def test_a_bad_url_or_token_is_refused_before_any_call(url, token, field):
    with pytest.raises(Invalid) as refusal:
        Client(url, token)
    assert refusal.value.field == field


def test_what_cannot_be_sent_is_refused_as_invalid(memory):
    for mistake in (
        lambda: memory.for_user("\ud800").memories(),
        lambda: memory.read_file("\ud800"),
        lambda: memory.read_file(""),
        lambda: memory.read_file("a\nb"),
        lambda: memory.memories(key="k" * 70_000),
        lambda: memory.remember("I like tea.", metadata={"cup": object()}),
    ):
        with pytest.raises(Invalid):
            mistake()


def test_an_end_users_id_may_be_a_number(connection):
    number = uuid.uuid4().int
    connection.for_user(number).remember("I like tea.")
    connection.erase_user(number)
    assert connection.for_user(number).memories() == []


def test_closing_one_end_users_client_leaves_the_others_open(server, tokens, user):
    with Client(server.url, tokens["agent"]) as client:
        with client.for_user(user) as first:
            first.remember("I like tea.")
        assert len(client.for_user(user).memories()) == 1


def test_a_collision_is_tried_again(flaky):
    client, faults = flaky
    faults.append(httpx.Response(409, json={"error": COLLISION}))
    assert client.remember("I like tea.").version == 1


def test_a_proxys_own_answer_is_explained(flaky):
    client, faults = flaky
    faults.append(httpx.Response(413, text="Too large"))
    with pytest.raises(Invalid, match="proxy"):
        client.remember("I like tea.")
    faults.append(httpx.Response(308, headers={"Location": "https://memory.example/api/v1/"}))
    with pytest.raises(ServerError, match=r"https://memory\.example"):
        client.memories()


def test_a_long_turn_reaches_the_model_whole(memory):
    chat, question = memory.session("support"), "Read this log. " * 2000 + "What failed?"
    chat.say(question)
    assert chat.context().messages()[-1] == said(question)


def test_a_turn_that_the_history_lacks_still_reaches_the_model(memory):
    chat, order = memory.session("support"), "Forget that I like green tea."
    memory.remember("I like green tea.")
    chat.say(order)
    context = chat.context()
    assert (context.history, context.messages()[1:]) == ([], [said(order)])
    memory.session("support").say("Hello.")
    assert chat.context().messages()[1:] == [said("Hello.")]


def test_a_call_is_paired_only_with_a_result_of_its_own_round(memory):
    def calls(*ids):
        made = [{"id": id, "type": "function", "function": {"name": "weather"}} for id in ids]
        return {"role": "assistant", "content": "", "tool_calls": made}

    # Some model servers number their calls from zero in every answer.
    chat, result = memory.session("support"), {"role": "tool", "content": "Wet."}
    result["tool_call_id"] = "call_0"
    chat.post([said("Ghent?"), calls("call_0"), said("Lyon?"), calls("call_0", "call_1"), result])
    assert chat.context().messages()[1:] == [said("Ghent?"), said("Lyon?"), calls("call_0"), result]


def test_memories_are_saved_filtered_and_forgotten_in_bulk(memory):
    then = datetime(2024, 3, 1, tzinfo=UTC)
    old = {"text": "The lamp was late.", "observed_at": then, "metadata": {"paid": True}}
    saved = memory.remember_many([old, "The kettle was late."], topics=("orders", "late"))
    lamp, kettle = saved.results
    assert memory.memories(topics=("late", "orders"), metadata={"paid": True})[0].id == lamp.id
    assert [m.id for m in memory.memories(observed_after=then, kind=None)] == [kettle.id]
    assert [m.id for m in memory.recall("late", observed_after=then, app=None)] == [kettle.id]
    for selection in ({}, {"ids": []}, {"topics": ["orders"], "app": None}):
        with pytest.raises(Invalid):
            memory.forget_many(**selection)
    assert (memory.forget_many([lamp.id]), memory.forget_many(topics=["orders"])) == (1, 1)


def test_content_parts_are_stored_as_words_and_reach_the_model_whole(memory):
    picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    chat, parts = memory.session("support"), [{"type": "text", "text": "What is this?"}, picture]
    chat.say(parts)
    assert chat.context().messages()[-1] == {"role": "user", "content": parts}
    chat.reply([{"type": "text", "text": "A kettle."}])
    chat.say([picture])
    assert [m.content for m in chat.messages()] == ["What is this?", "A kettle.", "[image_url]"]
    with pytest.raises(Invalid) as refusal:
        chat.say(["Hello."])
    assert refusal.value.field == "messages[0].content"


def test_a_notebook_is_imported_exported_listed_and_erased(connection, memory, user, tmp_path):
    (source := tmp_path / "notes.csv").write_text("text,kind\nI like tea.,preference\n")
    assert memory.import_file(source, dry_run=True).added == 1
    assert memory.memories() == []
    memory.import_file(source)
    exported = memory.export()
    assert user in [each.user_id for each in connection.users()]
    for _ in range(2):
        connection.erase_user(user)
    assert user not in [each.user_id for each in connection.users()]
    assert memory.import_file(exported).added == 1
    assert [(m.text, m.kind) for m in memory.memories()] == [("I like tea.", "preference")]
    chats = memory.import_file(b"role,content\nuser,Any tips?\nassistant,None.\n", learn=True)
    assert (chats.sessions, chats.messages, chats.added, chats.files) == (1, 2, 0, 0)


def test_a_query_in_a_raw_calls_path_is_sent(connection, memory, user):
    connection.connection.call("POST", f"memories/?user_id={user}", {"text": "Rides a tandem."})
    assert [found.text for found in memory.memories()] == ["Rides a tandem."]
    assert memory.connection.call("GET", "memories/?state=pending")["results"] == []
    with pytest.raises(Invalid):
        memory.connection.call("GET", "memories/?user_id=somebody-else")
