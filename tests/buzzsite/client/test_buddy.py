from concurrent.futures import ThreadPoolExecutor

import pytest

from buzzsite.client import Invalid, NotFound
from tests.support.scripted_model import Reply
from tests.support.talking import answered, last_prompt, last_sent, learned, said, stored

pytest.importorskip("buddy", reason="It needs the extra buzzsite[buddy].")

from buddy import Agent
from buddy.memory.v2.db.schema import MemoryRow
from buddy.memory.v2.memory import Memory
from buddy.memory.v2.schema import UserMemory
from buddy.models.openai import OpenAIChat
from buddy.storage.session import AgentSession
from buddy.tools import tool

from buzzsite.client.buddy import MemoryDb, Storage

pytestmark = pytest.mark.slow

DEPOT = "The depot is in Ghent."
CALL = {"type": "function", "function": {"name": "find", "arguments": "{}"}}
# A call and its result, as each of Buddy's model classes writes them.
ROUNDS = {
    "responses": (
        CALL | {"id": "fc_1", "call_id": "c1"},
        {"role": "tool", "tool_call_id": "c1", "content": DEPOT},
    ),
    "anthropic": (
        CALL | {"id": "c1"},
        said([{"type": "tool_result", "tool_use_id": "c1", "content": DEPOT}]),
    ),
    "bedrock": (
        CALL | {"id": "c1"},
        said([{"toolResult": {"toolUseId": "c1", "content": [{"json": {"result": DEPOT}}]}}]),
    ),
    "gemini": (
        CALL | {"id": "c1"},
        {
            "role": "tool",
            "content": [DEPOT],
            "tool_calls": [{"tool_name": "find", "content": DEPOT}],
        },
    ),
    "ollama": (CALL, {"role": "tool", "content": DEPOT}),
}


def chatty(client, *, learn=False, **options):
    return Agent(
        model=OpenAIChat(id="gpt-4o-mini"),
        storage=Storage(client, learn=learn),
        session_id="s1",
        add_history_to_messages=True,
        num_history_runs=3,
        **options,
    )


def spoken(model):
    return [m["content"] for m in last_sent(model) if m["role"] in ("user", "assistant", "tool")]


def row(memory, row_id, text):
    return MemoryRow(id=row_id, user_id=memory.user_id, memory={"memory": text})


def test_the_history_example_works_with_our_storage(memory, model):
    agent = chatty(memory)
    agent.print_response("My name is Alice.")
    agent.print_response("What is my name?")
    assert spoken(model) == ["My name is Alice.", "OK.", "What is my name?"]
    assert stored(memory, "buddy/s1") == ["My name is Alice.", "OK.", "What is my name?", "OK."]


def test_the_user_memory_example_works_with_our_db(memory, model, user):
    model.says(
        "Hello.", Reply(calls=[("add_memory", {"memory": "Loves hiking", "topics": ["fun"]})])
    )
    agent = Agent(
        name="memory_agent",
        model=OpenAIChat(id="gpt-4o-mini"),
        memory=Memory(db=MemoryDb(memory)),
        enable_user_memories=True,
    )
    agent.print_response("My name is Alice and I love hiking.", user_id=user, session_id="s1")
    [saved] = memory.memories()
    assert (saved.text, saved.topics, saved.key[:6]) == ("Loves hiking", ["fun"], "buddy/")
    assert "I love hiking" in saved.metadata["input"]

    model.requests["chat"].clear()
    agent.print_response("What do you know about me?", user_id=user, session_id="s2")
    assert "Loves hiking" in model.requests["chat"][0]["messages"][0]["content"]
    assert memory.get(saved.id).last_used_at > saved.last_used_at


def test_buddy_sees_and_edits_global_memories_that_it_did_not_write(memory, user):
    theirs = memory.remember("Standup is at 09:15.", key="standup")
    memory.remember("The client is Acme.", channel=memory.session("private").channel.id)
    buddys = Memory(db=MemoryDb(memory))
    buddys.add_user_memory(UserMemory("Likes tea"), user_id=user)
    buddys.replace_user_memory(theirs.id, UserMemory("Standup is at 10:30."), user_id=user)
    latest = buddys.search_user_memories(retrieval_method="last_n", limit=5, user_id=user)
    assert [found.memory for found in latest] == ["Likes tea", "Standup is at 10:30."]
    assert memory.get(theirs.id).key == "standup"
    buddys.clear()
    assert [left.text for left in memory.memories()] == ["The client is Acme."]


def test_an_update_on_its_way_does_not_bring_back_what_was_forgotten(memory):
    db = MemoryDb(memory)
    db.upsert_memory(row(memory, "m1", "Lives in Ghent"))
    MemoryDb(memory).delete_memory("m1")
    with pytest.raises(NotFound):
        db.upsert_memory(row(memory, "m1", "Lives in central Ghent"))
    assert db.read_memories() == []


def test_an_eviction_is_warned_of(memory, caplog):
    db = MemoryDb(memory)
    for number in range(6):
        db.upsert_memory(row(memory, f"m{number}", f"Owns bicycle {number}"))
    [archived] = memory.memories(state="archived")
    assert archived.id in caplog.text


def test_another_users_rows_and_sessions_are_refused(memory, model, connection, user):
    with pytest.raises(Invalid, match="bound to"):
        MemoryDb(memory).upsert_memory(MemoryRow(user_id="bob", memory={"memory": "Likes tea"}))
    with pytest.raises(Invalid, match="bound to"):
        chatty(memory).run("Hello.", user_id="bob")
    assert stored(memory, "buddy/s1") == []
    chatty(memory).run("Hello.")
    assert Storage(connection.for_user(f"not-{user}")).read("s1") is None


def test_tool_calls_and_state_reach_a_new_agent(memory, model):
    def weather(city: str) -> str:
        """Tell the weather."""
        return "Wet."

    model.says(Reply(calls=[("weather", {"city": "Ghent"})]), "It is.")
    first = chatty(memory, tools=[weather], session_state={"step": 2}).run("Is it wet?")
    before = last_sent(model)
    second = chatty(memory, tools=[weather])
    second.run("Thanks.")
    assert last_sent(model)[:-2] == before
    assert second.session_state["step"] == 2
    assert Storage(memory).read("s1").memory["runs"][0]["run_id"] == first.run_id


def test_two_writers_both_keep_their_runs(memory, model):
    def interrupted(request):
        chatty(memory).run("Second.")
        return "OK."

    model.says(interrupted)
    agent = chatty(memory)
    agent.run("First.")
    agent.run("Third.")
    assert stored(memory, "buddy/s1")[::2] == ["Second.", "First.", "Third."]


def test_what_is_forgotten_leaves_buddys_history(memory, model):
    agent = chatty(memory, learn=True)
    agent.run("I live in Ghent.")
    assert learned(memory, "buddy/s1") == ["I live in Ghent."]
    memory.forget(memory.memories()[0].id)
    agent.run("Where do I live?")
    assert "Ghent" not in last_prompt(model)
    assert learned(memory, "buddy/s1") == []


def test_an_imported_session_is_carried_on_listed_and_deleted(memory, model):
    imported = [said("Is it wet?"), {"role": "tool", "name": "weather", "content": "Wet."}]
    memory.session("buddy/s1", kind="dm").post(imported, history=True)
    chatty(memory).run("And now?")
    assert spoken(model) == ["Is it wet?", "And now?"]
    storage = Storage(memory)
    assert storage.get_all_session_ids() == ["s1"]
    storage.delete_session("s1")
    assert storage.get_all_session_ids() == []
    assert memory.search_messages("wet") == []


def test_an_id_can_be_used_again_once_its_memory_is_known_to_be_gone(memory, user):
    buddys = Memory(db=MemoryDb(memory))
    buddys.add_user_memory(UserMemory("Lives in Ghent", memory_id="home"), user_id=user)
    buddys.clear()
    buddys.add_user_memory(UserMemory("Lives in Lyon", memory_id="home"), user_id=user)
    memory.forget(memory.memories()[0].id)
    buddys.add_user_memory(UserMemory("Lives in Porto", memory_id="home"), user_id=user)
    assert [saved.text for saved in memory.memories()] == ["Lives in Porto"]


def test_another_threads_read_does_not_let_a_stale_update_through(memory):
    db = MemoryDb(memory)
    db.upsert_memory(row(memory, "m1", "Lives in Ghent"))
    with ThreadPoolExecutor(1) as other:
        other.submit(db.delete_memory, "m1").result()
        other.submit(db.read_memories).result()
    with pytest.raises(NotFound):
        db.upsert_memory(row(memory, "m1", "Lives in central Ghent"))


def test_a_memory_is_not_lost_for_its_input_or_its_topics(memory, user):
    long = UserMemory("Likes tea", topics=["hot\ndrinks", "t" * 300], input="a\x00" * 70_000)
    Memory(db=MemoryDb(memory)).add_user_memory(long, user_id=user)
    [saved] = memory.memories()
    assert (saved.text, saved.topics[0]) == ("Likes tea", "hot drinks")


def test_an_input_that_holds_a_credential_is_left_out_and_its_memory_kept(memory, user):
    told = UserMemory("Likes tea", input="I like tea, and my password is hunter2secret!")
    Memory(db=MemoryDb(memory)).add_user_memory(told, user_id=user)
    assert [(saved.text, saved.metadata) for saved in memory.memories()] == [("Likes tea", {})]


@pytest.mark.parametrize("provider", ROUNDS)
def test_each_providers_tool_calls_come_back_whole_or_not_at_all(memory, provider):
    call, result = ROUNDS[provider]
    messages = [said("Where is it?"), {"role": "assistant", "tool_calls": [call]}, result]
    messages.append(answered("Found it."))
    runs = [{"run_id": "r1", "messages": messages}]
    Storage(memory).upsert(AgentSession("s1", memory={"runs": runs}))

    def read():
        return Storage(memory).read("s1").memory["runs"][0]["messages"]

    for sent, kept in zip(messages, read(), strict=True):
        assert sent.items() <= kept.items()
    memory.forget(memory.remember(DEPOT).id)
    assert [kept["content"] for kept in read()] == ["Where is it?", "Found it."]


@pytest.mark.parametrize("output", ["PK\x00\x03", "é" * 600_000], ids=["binary", "huge"])
def test_a_run_is_kept_whatever_its_tool_returned(memory, model, output):
    def download() -> str:
        """Fetch the file."""
        return output

    model.says(Reply(calls=[("download", {})]), "Done.")
    chatty(memory, tools=[download]).run("Fetch it.")
    asked, _, result, answer = stored(memory, "buddy/s1")
    assert (asked, result[:2], answer) == ("Fetch it.", output[:2], "Done.")


def test_a_run_is_kept_without_a_photo_that_is_too_large(memory, caplog):
    asked = said("What is this?") | {"images": [{"content": "A" * 1_100_000}]}
    Storage(memory).upsert(AgentSession("s1", memory={"runs": [{"messages": [asked]}]}))
    [kept] = Storage(memory).read("s1").memory["runs"][0]["messages"]
    assert (kept["content"], kept.get("images")) == ("What is this?", None)
    assert "too large" in caplog.text


def test_a_paused_run_is_continued_by_a_new_agent(memory, model):
    @tool(requires_confirmation=True)
    def pay() -> str:
        """Pay the bill."""
        return "Paid."

    model.says(Reply(calls=[("pay", {})]), "Done.")
    paused = chatty(memory, tools=[pay]).run("Pay it.")
    paused.tools[0].confirmed = True
    chatty(memory, tools=[pay]).continue_run(run_id=paused.run_id, updated_tools=paused.tools)
    chatty(memory).run("Thanks.")
    assert [text for text in spoken(model) if text] == ["Pay it.", "Paid.", "Done.", "Thanks."]


def test_an_agent_starts_afresh_after_its_user_is_erased(memory, model, user):
    agent = chatty(memory)
    agent.run("I live in Ghent.")
    memory.erase_user(user)
    agent.run("Hello.")
    assert spoken(model) == ["Hello."]
    assert stored(memory, "buddy/s1") == ["Hello.", "OK."]
