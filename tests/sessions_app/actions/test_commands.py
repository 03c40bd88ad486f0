import pytest

from tests.support.api import Api, run_worker


@pytest.mark.parametrize(
    "said",
    [
        "I don't remember where it is",
        "forget it, let's move on",
        "Change the button to blue",
        "What do you know about Rust?",
    ],
)
def test_ordinary_talk_is_no_command(api, chat, said):
    api.save("The depot is in Ghent.")
    assert chat.post({"role": "user", "content": said})["commands"] == []


def test_only_the_persons_new_messages_are_commands(api, chat):
    said = "Remember that I prefer tea."
    chat.post(*({"role": role, "content": said} for role in ("assistant", "tool", "system")))
    chat.post({"role": "user", "content": said}, history=True)
    run_worker()
    assert api.texts() == []


def test_a_command_is_saved_once_and_cites_its_message(api, chat):
    posted = chat.post({"role": "user", "content": "@scout please keep in mind that I love jazz"})
    run_worker()
    [memory] = api.memories()
    assert (memory["origin"], memory["confirmed"]) == ("command", True)
    assert [source["message"] for source in memory["sources"]] == posted["ids"]


def test_a_standing_correction_is_an_instruction_in_every_context(api, chat):
    [memory] = chat.command("From now on, always answer in French.")["memories"]
    assert memory["kind"] == "instruction"
    assert "answer in French" in api.chat("other").prompt(query="How tall is Everest?")


def test_remembering_a_new_value_revises_the_old_one(api, chat):
    saved = api.save("Standup is at 09:15.")
    [memory] = chat.command("Remember that standup is at 10:30.")["memories"]
    assert (memory["id"], memory["version"]) == (saved["id"], 2)


def test_a_value_for_one_channel_leaves_the_global_one_alone(api, chat):
    api.save("The client is Acme.")
    chat.command("Remember this just for this channel: the client is Initech.")
    assert api.texts(scope="global") == ["The client is Acme."]
    assert len(api.texts(scope="channel")) == 1


@pytest.mark.parametrize("said", ["Forget the staging host.", "Update the staging host to gamma."])
def test_an_ambiguous_target_changes_nothing_and_returns_the_candidates(api, chat, said):
    texts = ["The staging database host is alpha.", "The staging cache host is beta."]
    for text in texts:
        api.save(text)
    outcome = chat.command(said)
    assert outcome["action"] == "clarify"
    assert sorted(memory["text"] for memory in outcome["memories"]) == sorted(texts)
    run_worker()
    assert api.texts() == texts


def test_a_missing_target_changes_nothing(api, chat):
    api.save("The depot is in Ghent.")
    assert chat.command("Forget my shoe size.")["action"] == "clarify"
    assert api.texts() == ["The depot is in Ghent."]


def test_a_command_acts_on_what_was_said_just_before_it(api, chat):
    said = [
        "I prefer bullet points.",
        "I love hiking.",
        "Forget the preference about bullet points.",
    ]
    [outcome] = chat.post(*({"role": "user", "content": text} for text in said))["commands"]
    run_worker()
    assert (outcome["action"], api.texts()) == ("forget", ["I love hiking."])


def test_forget_everything_asks_first_and_touches_one_notebook(api, owner):
    ann, others = api.for_user("ann"), [api, api.for_user("bo"), Api(owner, "other", user_id="ann")]
    for each in (ann, *others):
        each.save("I love hiking.")
    chat = ann.chat()
    for said in ("Yes, forget everything", "Hello", "forget everything"):
        chat.say(said)
        assert ann.texts() == ["I love hiking."]
    assert chat.command("Yes, forget everything")["action"] == "forget"
    assert ann.texts() == []
    assert all(each.texts() == ["I love hiking."] for each in others)


def test_a_credential_is_refused_with_the_reason(api, chat):
    outcome = chat.command("Remember that my password is hunter2!x9")
    run_worker()
    assert (outcome["action"], api.texts()) == ("refused", [])
    assert "password" in outcome["reply"]
    assert "hunter2" not in outcome["reply"]


def test_a_full_cap_of_pinned_memories_refuses_the_command_and_keeps_the_message(
    api, chat, settings
):
    settings.MEMORY_CAP = 1
    api.save("Apples", pinned=True)
    assert "pinned" in chat.command("Remember that I love jazz.")["reply"]
    assert (api.texts(), len(chat.history())) == (["Apples"], 1)


def test_a_topic_lists_what_concerns_it(api, chat):
    api.save("Staging is at staging.acme.com.")
    api.save("My dog is a beagle.")
    listed = chat.command("what do you remember about staging")["memories"]
    assert [memory["text"] for memory in listed] == ["Staging is at staging.acme.com."]


@pytest.mark.parametrize(
    ("topic", "texts"),
    [
        ("Callum", ["Callum owns billing."]),
        ("callum", ["Callum owns billing."]),
        ("Connor", []),
        ("my sister", ["My sister lives in Porto."]),
        ("my brother", []),
        ("my car", ["I drive a Skoda."]),
    ],
)
def test_a_name_or_one_thing_lists_only_what_names_it(api, chat, topic, texts):
    known = ["Callum owns billing.", "My sister lives in Porto.", "I drive a Skoda."]
    for text in (*known, "My name is Colm.", "Cameron is my manager."):
        api.save(text)
    listed = chat.command(f"What do you remember about {topic}?")["memories"]
    assert [memory["text"] for memory in listed] == texts


@pytest.mark.parametrize("said", ["Don't use that in other channels", "update my city to lyon"])
def test_a_clear_command_with_nothing_to_act_on_gets_a_reply(api, chat, said):
    chat.say("Hello")
    assert (chat.command(said)["action"], api.texts()) == ("clarify", [])


def test_what_do_you_know_lists_a_memory_that_names_the_topic(api, chat):
    api.save("I am learning Rust.")
    api.save("I prefer Python for scripts.")
    listed = chat.command("What do you know about Rust?")["memories"]
    assert [memory["text"] for memory in listed] == ["I am learning Rust."]


@pytest.mark.parametrize(
    ("said", "texts"),
    [
        ("Remember that I love jazz. I live in Ghent.", ["I love jazz", "I live in Ghent."]),
        ("I live in Ghent. What do you remember?", ["I live in Ghent."]),
        ("I love jazz. Please remember that.", ["I love jazz"]),
        ("Remember this: I love jazz. I live in Ghent.", ["I love jazz", "I live in Ghent"]),
        ("Remember that I love jazz. Remember the zorp is 7.", ["I love jazz", "the zorp is 7"]),
        ("Remember that I love jazz. She wrote:\nI live in Ghent.", ["I love jazz"]),
    ],
)
def test_what_is_said_beside_a_command_is_learned_once(api, chat, said, texts):
    chat.command(said)
    run_worker()
    assert api.texts() == texts


def test_what_is_said_beside_a_command_for_one_channel_stays_in_it(api, chat):
    api.save("Standup is at 09:15.")
    chat.command("For this channel only, remember that the client is Acme. Standup is at 10:30.")
    run_worker()
    assert api.texts(scope="global") == ["Standup is at 09:15."]
    assert api.texts(scope="channel") == ["the client is Acme", "Standup is at 10:30."]


@pytest.mark.parametrize(
    ("said", "text"),
    [
        ("Remember that the audit is next Monday", "the audit is next Monday (2026-03-09)"),
        ("From now on, list what is due tomorrow", "list what is due tomorrow"),
    ],
)
def test_a_remembered_date_is_resolved_unless_it_is_part_of_an_instruction(chat, said, text):
    [memory] = chat.command(said, created_at="2026-03-04T12:00:00Z")["memories"]
    assert memory["text"] == text


@pytest.mark.parametrize(
    ("known", "said"),
    [
        ("The tests run on Buildkite.", "forget the tests"),
        ("My phone number is 555-0142.", "Delete my phone number"),
    ],
)
def test_a_forget_that_may_mean_something_else_asks_which(api, chat, known, said):
    api.save(known)
    outcome = chat.command(said)
    assert (outcome["action"], api.texts()) == ("clarify", [known])
    assert outcome["reply"].startswith("Should I forget")
    assert [memory["text"] for memory in outcome["memories"]] == [known]
    chat.command(f"Forget that {known}")
    assert api.texts() == []


@pytest.mark.parametrize(
    ("known", "said"),
    [
        ("My favourite colour is green", "Change the colour to blue"),
        ("The API timeout is 10 seconds", "Set the timeout to 30 in config.py"),
        ("My email is sam@acme.com", "Change my email to sound more formal"),
        ("The meeting room is Kraken", "change the meeting to 3pm"),
    ],
)
def test_work_that_shares_a_word_with_a_memory_leaves_it_alone(api, chat, known, said):
    api.save(known)
    assert chat.post({"role": "user", "content": said})["commands"] == []
    run_worker()
    assert api.texts() == [known]


def test_a_whole_statement_updates_the_memory_that_it_overturns(api, chat):
    api.save("My manager is Dana")
    assert chat.command("Update your memory: my manager is Tom")["action"] == "update"
    assert api.texts() == ["my manager is Tom"]


def test_a_whole_statement_marks_the_memory_that_it_only_seems_to_overturn(api, chat):
    api.save("Alice owns billing")
    assert "outdated: Alice" in chat.command("Update your memory: Bob owns billing")["reply"]
    older, newer = api.memories()
    assert older["outdated_by"] == newer["id"]


@pytest.mark.parametrize(
    ("said", "texts"),
    [
        ("pls remember: 1) I use vim 2) my tz is CET", ["I use vim", "my tz is CET"]),
        ("Things to remember:\n- I use vim\n- my tz is CET", ["I use vim", "my tz is CET"]),
        ("Remember the following about me:\n* I row\n* I ski", ["I row", "I ski"]),
        ("Remember: Tom is our designer, Ana is our PM", ["Tom is our designer", "Ana is our PM"]),
        (
            "Remember that I live in Ghent, work at Acme and drive a Skoda.",
            ["I live in Ghent", "I work at Acme", "I drive a Skoda"],
        ),
        ("Remember that we use pnpm (version 9)", ["we use pnpm (version 9)"]),
        ("Remember my locker number. It's 42.", ["my locker number is 42"]),
        ("my locker is 42. save that", ["my locker is 42"]),
    ],
)
def test_each_fact_of_a_command_is_one_whole_memory(api, chat, said, texts):
    chat.command(said)
    assert api.texts() == texts


def test_one_verb_may_update_two_things(api, chat):
    chat.command("Remember that my phone is 555 0142 and my email is a@old.example")
    chat.command("update my phone to 555 0199 and my email to a@new.example")
    assert api.texts() == ["my phone is 555 0199", "my email is a@new.example"]


@pytest.mark.parametrize("said", ["save that", "Remember that."])
def test_that_points_to_the_persons_last_message(api, chat, said):
    first = chat.say("The spare key is with Noor.")
    chat.reply("Good to know. Noor lives in Oslo.")
    assert "spare key" in chat.command(said)["reply"]
    [memory] = api.memories()
    assert memory["sources"][0]["message"] == first


@pytest.mark.parametrize(
    "before", ["Where is the key?", "Off the record, the key is with Noor.", "Write a haiku."]
)
def test_that_never_saves_the_answer_a_question_or_a_confidence(api, chat, before):
    chat.say(before)
    chat.reply("The key is under the pot.")
    assert chat.command("Remember that.")["action"] == "clarify"
    assert api.texts() == []


@pytest.mark.parametrize("scope", [" (only for this project)", ". just this channel though"])
def test_a_scope_may_be_an_afterthought(api, chat, scope):
    chat.command(f"remember that we use pnpm{scope}")
    assert [(m["text"], m["channel"]) for m in api.memories()] == [("we use pnpm", chat.channel)]


def test_several_commands_in_a_message_each_get_a_reply(api, chat):
    api.save("My gym is Halvorsen.")
    api.save("I live in Ghent.")
    said = "Forget my gym and remember that I swim. Update my city to Lyon."
    outcomes = chat.post({"role": "user", "content": said})["commands"]
    run_worker()
    assert [outcome["action"] for outcome in outcomes] == ["forget", "remember", "update"]
    assert sorted(api.texts()) == ["I live in Lyon.", "I swim"]


def test_facts_remembered_together_are_forgotten_alone(api, chat):
    chat.command("Remember that I prefer bullet points and that staging is at staging.acme.com")
    chat.command("Forget the bullet preference")
    assert api.texts() == ["staging is at staging.acme.com"]


def test_each_item_of_a_list_is_a_memory(api, chat):
    said = "Remember the following:\n- Ida owns billing\n- the lab shuts at six\n- no onions"
    assert len(chat.command(said)["memories"]) == 3
    run_worker()
    assert api.texts() == ["Ida owns billing", "the lab shuts at six", "no onions"]


@pytest.mark.parametrize(
    "said",
    [
        ["Remember here only that the host is Priya"],
        ["Remember in #general only that the host is Priya"],
        ["Remember that the host is Priya. Don't use that in other channels."],
        [
            "Remember that the host is Priya",
            "Remember for this channel only that the host is Priya",
        ],
        ["Remember that the host is Priya", "keep that to this channel"],
    ],
)
def test_a_scope_holds_whenever_it_is_said(api, chat, said):
    for text in said:
        chat.command(text)
    run_worker()
    assert [(m["text"], m["channel"]) for m in api.memories()] == [
        ("the host is Priya", chat.channel)
    ]


def test_a_scope_may_be_another_channel(api, chat):
    alpha = api.chat("alpha")
    outcome = chat.command("Remember in #alpha only that the client is Initech")
    assert (outcome["memories"][0]["channel"], "#alpha" in outcome["reply"]) == (
        alpha.channel,
        True,
    )


@pytest.mark.parametrize(
    ("wish", "order", "left"),
    [
        ("I prefer bullet points", "Stop using bullet points", 1),
        ("Always use emojis", "Never use emojis again", 1),
        ("I prefer bullet points in meeting notes", "Stop using bullet points", 2),
    ],
)
def test_an_order_to_stop_ends_the_wish_that_it_names(api, chat, wish, order, left):
    chat.command(f"Remember: {wish}")
    chat.command(order)
    assert (order in api.texts(), len(api.texts())) == (True, left)
