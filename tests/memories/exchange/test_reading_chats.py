"""Chat exports are read as conversations, and what an assistant said is never a memory."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memories.errors import Refusal
from memories.exchange.screening import screen
from tests.memories.exchange.chat_exports import (
    TOOLS,
    at,
    bio,
    chatgpt,
    claude,
    gpt_message,
    open_webui,
    said,
)
from tests.memories.exchange.reading import read, texts, utc, zip_of

ASKED, ANSWER = "Any tips, Zoë?", "I am an AI and have no oven."
EXCHANGE = [("user", ASKED), ("assistant", ANSWER)]
SAVED = {
    "json": lambda chats: json.dumps(chats),
    "one chat": lambda chats: json.dumps(chats[0]),
    "json lines": lambda chats: "\n".join(map(json.dumps, chats)),
    "wrapped": lambda chats: json.dumps({"conversations": chats}),
    "utf-16": lambda chats: json.dumps(chats, ensure_ascii=False).encode("utf-16"),
    "zip": lambda chats: zip_of({"conversations.json": json.dumps(chats), "a.png": b"\x89PNG"}),
    "zip of a folder": lambda chats: zip_of(
        {"Export/Conversations (1).JSON": json.dumps(chats), "Export/a/notes.md": "- A file"}
    ),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("tool", TOOLS)
def test_an_export_keeps_its_words_dates_and_titles(tool, saved):
    bundle = read(SAVED[saved]([TOOLS[tool](ASKED, ANSWER)]))
    [chat] = bundle.conversations
    assert (bundle.format, said(bundle), bundle.entries) == (tool, [EXCHANGE], [])
    assert (chat.title, chat.created_at, chat.room.kind) == ("Bread", at(0), "dm")
    assert [turn.created_at for turn in chat.turns] == [at(0), at(1)]


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ([{"sender": "human", "text": ASKED}, {"sender": "assistant", "text": ANSWER}], ""),
        ({"messages": [{"role": role, "content": text} for role, text in EXCHANGE]}, ""),
        ([{"Role": role.upper(), "Content": text} for role, text in EXCHANGE], ""),
        ([{"role": r, "content": [{"type": "text", "text": t}]} for r, t in EXCHANGE], ""),
        ("\n".join(json.dumps({"role": r, "content": t}) for r, t in EXCHANGE), "a.jsonl"),
        (f'role,content\nuser,"{ASKED}"\nassistant,{ANSWER}\n', "a.csv"),
        (f'role ,content \nuser,"{ASKED}"\nassistant,{ANSWER}\n', "a.csv"),
        (f"role;content\nUser: ;{ASKED}\nAssistant.;{ANSWER}\n", "a.csv"),
        (f"who;message;sender\nx;{ASKED};User\nx;{ANSWER};AI Assistant\n", "a.csv"),
        (f"name;text\nHuman;{ASKED}\nGPT-4o;{ANSWER}\n", "a.csv"),
        ([{"role": "user", "content": ASKED}, {"role": "agent", "content": ANSWER}], ""),
        (f"# Bread\n\n## Prompt:\n{ASKED}\n\n## Response:\n{ANSWER}\n", "a.md"),
        (f"My chat\n\nRole;Content\nUser;{ASKED}\nAssistant;{ANSWER}\n", "a.csv"),
        (f"### USER\n{ASKED}\n\n### ASSISTANT\n{ANSWER}\n", ""),
        (f"### USER\r\n{ASKED}\r\n\r\n### ASSISTANT\r\n{ANSWER}\r\n", "chat.md"),
        (f"You said:\n{ASKED}\nChatGPT said:\n{ANSWER}", ""),
    ],
)
def test_a_plain_record_of_a_chat_is_a_conversation(source, name):
    bundle = read(source, name)
    assert (said(bundle), bundle.entries) == ([EXCHANGE], [])


@pytest.mark.parametrize(
    "form", ["[{time}] {who}: ", "{time} - {who}: ", "## {who} ({time})\n", "**{who}** [{time}]:\n"]
)
def test_a_copied_chat_keeps_its_times(form):
    turns = (("User", "2025-03-04 09:00", ASKED), ("Assistant", "2025-03-04 09:01", ANSWER))
    bundle = read("\n".join(form.format(who=who, time=time) + text for who, time, text in turns))
    assert (said(bundle), bundle.entries) == ([EXCHANGE], [])
    assert [turn.created_at for turn in bundle.conversations[0].turns] == [at(0), at(1)]


@pytest.mark.parametrize(
    "source",
    [
        "### USER\nAny tips?\n\n### ASSISTANT\n- Use steam",
        "User: Hi\nAssistant: Hello there",
        "You\nI live in Cork.\n\nChatGPT\nYou must love rain.",
        "Ada: Any tips?\nClaude: Use steam.",
        "User: 2+2\nAssistant: 4",
        "Human: a colour\nAI: Blue\nHuman: another\nAI: Red",
        "## Frage (user)\nAny tips?\n## Antwort (assistant)\nUse steam.",
        "User (Ada): Any tips?\nAssistant (gpt-4o): Use steam.",
        "Usuario: Vivo en Lugo.\nAsistente: Te gusta la lluvia.",
        "用户：你好\n助手：你住在北京。",
        "sender,text\nAda,Any tips?\nOtto,I have no oven.",
        "role,text\nuser,Any tips?\nOtto,I have no oven.",
    ],
)
def test_what_another_said_is_no_memory_however_they_are_named_or_answer(source):
    bundle = read(source)
    assert (len(bundle.conversations), bundle.entries) == (1, [])


@pytest.mark.parametrize(
    "source",
    [
        "role,text\nDesigner,Ines draws.\nBaker,Bo bakes.",
        "name,text\nInes,Ines draws.\nClaude,Bo bakes.",
        [{"type": "user", "text": "Ines draws."}, {"type": "agent", "text": "Bo bakes."}],
    ],
)
def test_memories_with_a_role_a_name_or_a_type_stay_memories(source):
    assert texts(read(source)) == ["Ines draws.", "Bo bakes."]


@pytest.mark.parametrize(
    "source", ["User: Ada\nAssistant: Otto", "User: ada\nModel: gpt-4o", "User: ada\nAI: off\nRows"]
)
def test_fields_that_name_a_user_and_an_assistant_stay_memories(source):
    assert texts(read(source)) == source.split("\n")


def test_loose_messages_are_grouped_by_chat_and_unused_columns_named():
    bundle = read("chat_id,role,content,mood\n1,user,A,x\n2,user,B,x\n1,assistant,C,x\n", "a.csv")
    assert said(bundle) == [[("user", "A"), ("assistant", "C")], [("user", "B")]]
    assert "mood" in " ".join(bundle.notes)


@pytest.mark.parametrize(("second", "is_theirs"), [("Ada", True), ("Bo", False)])
def test_of_several_named_people_none_is_taken_for_the_person(second, is_theirs):
    [chat] = read(f"Speaker;Text\nAda;Hi\nChatGPT;Hello\n{second};I row.\n").conversations
    assert {turn.by_person for turn in chat.turns} == {is_theirs}


@pytest.mark.parametrize(("second", "is_theirs"), [("Ada", True), ("Bo", False)])
def test_nor_is_one_of_several_in_a_copied_chat(second, is_theirs):
    [chat] = read(f"Ada (user): Hi\nAI: Hello\nUser ({second}): I row.").conversations
    assert {turn.by_person for turn in chat.turns if turn.role == "user"} == {is_theirs}


def test_only_the_branch_that_was_kept_is_read():
    gpt, web, tree = (tool(ASKED, ANSWER) for tool in (chatgpt, open_webui, claude))
    later = at(9).timestamp()
    other = gpt_message("assistant", "Dropped", create_time=later)
    gpt["mapping"]["x"] = {"parent": "m0", "message": other}
    other = {"parentId": "m0", "role": "assistant", "content": "Dropped", "timestamp": later}
    web["chat"]["history"]["messages"]["x"] = other
    # Claude names no leaf, so the newest counts.
    other = {"uuid": "x", "content": "Dropped", "created_at": at(0.5).isoformat()}
    tree["chat_messages"].append(tree["chat_messages"][1] | other)
    for chat in (gpt, web, tree):
        bundle = read([chat])
        assert said(bundle) == [EXCHANGE]
        assert "branches that were not kept (1)" in " ".join(bundle.notes)


def test_chatgpts_workings_pictures_and_missing_values_are_passed_over():
    picture = {"content_type": "image_asset_pointer"}
    chat = chatgpt(
        gpt_message("system", "You are ChatGPT."),
        gpt_message("user", "Hidden", metadata={"is_visually_hidden_from_conversation": True}),
        gpt_message("user", content={"content_type": "multimodal_text", "parts": [picture, ASKED]}),
        gpt_message("assistant", "print(1)", recipient="python"),
        gpt_message("tool", "1"),
        gpt_message("assistant", f"{ANSWER} \ue200cite\ue202turn0search1\ue201", create_time=None),
        title=None,
        create_time=None,
        current_node=None,
    )
    bundle = read([chat, chatgpt(id="empty")])
    assert said(bundle) == [EXCHANGE]
    assert [turn.created_at for turn in bundle.conversations[0].turns] == [at(2), at(2)]
    assert bundle.notes == [
        "Left out: system messages, tool calls and reasoning (4); "
        "pictures, sounds and attached files (1); conversations without text (1)."
    ]


def test_an_older_open_webui_file_has_no_wrapper_and_its_reasoning_is_left_out():
    reasoned = f'<details type="reasoning" done="true">Hmm.</details>\n{ANSWER}'
    assert said(read([open_webui(ASKED, reasoned)["chat"]])) == [EXCHANGE]


def test_a_document_pasted_into_claude_is_not_the_persons_words():
    chat = claude(ASKED)
    chat["chat_messages"][0]["attachments"] = [{"file_name": "a", "extracted_content": "I am Bo."}]
    assert said(read([chat])) == [[("user", ASKED), ("tool", "a\n\nI am Bo.")]]


def test_claudes_zip_gives_its_memories_and_its_conversations():
    files = {
        "memories.json": json.dumps([{"conversations_memory": "Runs a bakery."}]),
        "conversations.json": json.dumps([claude(ASKED, ANSWER)]),
        "users.json": "[]",
    }
    bundle = read(zip_of(files))
    assert (texts(bundle), said(bundle)) == (["Runs a bakery."], [EXCHANGE])
    assert bundle.notes == ["These files were not imported: users.json."]


def test_an_export_in_several_files_is_read_whole():
    files = {f"conversations-00{n}.json": json.dumps([chatgpt("Hi", id=f"c{n}")]) for n in (0, 1)}
    assert len(read(zip_of(files)).conversations) == 2


def test_the_chats_of_several_accounts_are_never_mixed():
    chats = [open_webui("Hi", id=name) | {"user_id": name} for name in ("ana", "ben")]
    assert [chat.user_id for chat in read(chats).conversations] == ["ana", "ben"]
    assert [chat.user_id for chat in read(chats[:1]).conversations] == [""]


def test_a_message_past_the_limit_is_split_and_loses_nothing():
    long = "é" * 600_000
    [chat] = screen(read([chatgpt(long)])).conversations
    assert "".join(turn.content for turn in chat.turns) == long


def test_chatgpts_saved_memories_and_custom_instructions_become_memories():
    def instructions(profile):
        wrapped = f"The user provided the following information about themselves:\n```{profile}```"
        content = {
            "content_type": "user_editable_context",
            "user_profile": wrapped,
            "user_instructions": "Answer in Dutch.",
        }
        return gpt_message("user", content=content)

    newer = chatgpt(instructions("I am a baker."), "I keep bees.", bio("Keeps bees."), minute=60)
    older = chatgpt(instructions("I am a clerk."), id="old")
    assert [(e.text, e.kind, e.created_at) for e in read([newer, older]).entries] == [
        ("I am a baker.", "fact", at(60)),
        ("Answer in Dutch.", "instruction", at(60)),
        ("Keeps bees.", "fact", at(62)),
    ]


def test_what_chatgpt_forgot_or_failed_to_save_is_no_memory():
    bundle = read(
        [
            chatgpt(bio("Forget that the user lives in Ghent."), id="later", minute=60),
            chatgpt(bio("Lives in Ghent."), bio("Rows."), bio("Sings."), gpt_message("tool", "OK")),
            chatgpt(bio("Paints."), gpt_message("tool", "The bio tool is disabled."), id="off"),
            chatgpt(bio("Sails."), id="temporary", is_do_not_remember=True),
        ]
    )
    assert texts(bundle) == ["Rows.", "Sings."]
    assert [skipped.reason for skipped in bundle.skipped] == ["ChatGPT later forgot this memory."]


def test_a_memory_that_chatgpts_later_list_lacks_awaits_review():
    listed = {
        "content_type": "model_editable_context",
        "model_set_context": "1. [2024-05-06]. Rows.",
    }
    chats = [chatgpt(bio("Sings.")), chatgpt(gpt_message("assistant", content=listed), minute=9)]
    assert [(e.text, e.state, e.created_at) for e in read(chats).entries] == [
        ("Sings.", "pending", at(0)),
        ("Rows.", "active", utc(2024, 5, 6)),
    ]


def paths(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from paths(value[key], (*path, key))


SAMPLES = [
    *(tool(ASKED, ANSWER) for tool in TOOLS.values()),
    chatgpt(ASKED, bio("Rows.")),
    {"id": "a", "messages": [{"role": r, "content": t, "time": 1e9} for r, t in EXCHANGE]},
]
ODD = [None, True, 0, -1e300, 10**30, "", "m1", "\0\ud800", [], [None], [[]], {}, {"text": {}}]


@settings(max_examples=250, derandomize=True, deadline=None, database=None)
@given(st.sampled_from([(s, path) for s in SAMPLES for path in paths([s]) if path]), st.data())
def test_an_export_with_any_odd_value_is_read_or_refused(where, data):
    sample, (*above, key) = where
    holder = export = json.loads(json.dumps([sample]))
    for step in above:
        holder = holder[step]
    holder[key] = data.draw(st.sampled_from(ODD))
    try:
        bundle = screen(read(export))
    except Refusal as refusal:
        assert refusal.status == 400
    else:
        assert ANSWER not in texts(bundle)
