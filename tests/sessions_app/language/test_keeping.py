import pytest

from sessions_app.language import parse_commands, split_commands

ASKED = {
    "hush": [
        "I have epilepsy. Please don't save that.",
        "I have epilepsy. Do not store that in memory.",
        "i have epilepsy dont save that",
        "My wife is pregnant, but please don't remember that.",
        "Off the record, I have epilepsy.",
        "off the record I'm quitting in May",
        "Off the record: my salary is 61,000.",
        "Between us, don't store this: I'm interviewing at Vantor.",
        "Just between you and me, I failed the exam. What now?",
        "I'm seeing someone new (keep this between us)",
        "This is off the record. I owe 9,000 euros.",
        "Please don't save this. I take lithium.",
        "I take lithium. I'd rather you didn't remember that.",
        "I take lithium, no need to write that down",
        "I take lithium. That shouldn't be stored anywhere.",
        "I take lithium - keep it out of your memory",
        "I take lithium. I don't want this saved.",
        "I take lithium. Could you not keep that?",
        "Remember that I take lithium. Actually, don't save that.",
        "My doctor said: you have gout. Don't save this.",
        "My address is 4 Elm Row but don't store my address",
        "I was fired last week. Please keep this private.",
        "I'm pregnant. Forget I said that.",
        "I'm pregnant, forget that",
        "I'm pregnant (don't save)",
        "I smoke. No need to remember.",
        "I smoke. That's not something you need to remember.",
        "I'm on lithium off the record",
        "I'm on lithium, don't save that for now",
        "Not for the record, but I hate my boss",
        "I smoke btw, dont store that pls",
        "I smoke, don't save that thx",
        "I smoke, but I'd prefer it if this wasn't saved",
        "I smoke. I'd rather not have that recorded.",
        "I smoke. That doesn't need to be saved.",
        "I smoke. This shouldn't go in your notes.",
        "Without storing it anywhere: I smoke, can I dive?",
        "OTR: I smoke",
        "I smoke. Don't save that 🙏",
        "I smoke. Don't save that it's private",
        "I smoke. Don't save this message pls its personal",
        "I smoke. Please do not store or share this.",
        "I smoke. Don't save that to your database",
        "I smoke. Don't add that to my profile",
        "I smoke. Never store this kind of thing",
        "I smoke, don't save this info about me please!",
        "I smoke. Pretend I never said that",
    ],
    "unsay": [
        "please don't remember that",
        "Don't save that.",
        "Oops, I shouldn't have said that. Don't keep it.",
        "that was off the record",
        "Wait, don't store what I just said",
        "Do not keep my last message",
        "Don't save that. What is the capital of Peru?",
        "keep that between us, ok?",
        "pls dont keep a record of that",
        "Don't hold on to that.",
        "I don't want you remembering that",
        "I'd prefer that not be saved",
        "wait I didn't want that saved",
        "I didn't mean for you to remember that",
    ],
    "unsay_chat": ["Forget this conversation", "please forget our whole chat"],
    "hush_next": [
        "Off the record:",
        "Can I tell you something off the record?",
        "Don't save what I'm about to tell you",
        "Don't store what I'm going to say",
        "The next message is off the record.",
    ],
    "hush_chat": [
        "Nothing from this chat should be remembered.",
        "Don't remember anything from this conversation",
        "This whole chat is off the record",
        "please save nothing from this session",
        "I don't want this conversation to be saved",
        "Don't store anything I say here",
    ],
    "pause": ["Let's go off the record", "Stop remembering things", "turn off your memory"],
    "resume": ["OK, back on the record.", "you can start remembering again"],
}


@pytest.mark.parametrize(
    ("said", "action"), [(said, action) for action in ASKED for said in ASKED[action]]
)
def test_a_request_not_to_keep_says_what_it_is_about(said, action):
    commands, learnable = split_commands(said)
    assert (commands[-1].action, learnable) == (action, "")
    assert "remember" not in [command.action for command in commands]


@pytest.mark.parametrize(
    "said",
    [
        "I don't remember that",
        "Sorry, I really don't remember that.",
        "We have three kids between us.",
        "What does off the record mean?",
        "The minister spoke off the record",
        "They don't store that in the database",
        "Draft the email but don't save it",
        "Don't save the file yet",
        "Why doesn't it save this?",
        "Don't keep me waiting",
        "Don't log that error twice",
        "Don't put it in the oven",
        "Between us and the competitor, who is cheaper?",
        "I spoke to her off the record",
        "I always forget that",
        "Translate it. Do not add anything else.",
        "I want the list. Don't write anything.",
        "Show the diff, don't save anything",
        "Rename the method and keep it private",
        "Without saving it, run the script",
        "I closed the file without saving it",
        "I edited my config. Don't save that file yet",
        "My report is done. Don't save it to the desktop",
        "The cache should not be stored",
        'She wrote "do not save this" on the box',
    ],
)
def test_talk_that_only_sounds_like_it_is_kept(said):
    assert parse_commands(said) == []


@pytest.mark.parametrize("closing", ["</private> I live in Ghent.", "</PRIVATE>", ""])
def test_what_is_tagged_private_is_not_read(closing):
    said = f"I keep bees. <private>Remember that I owe Voss. Forget my gym.{closing}"
    commands, learnable = split_commands(said)
    assert [command.action for command in commands] == ["private"]
    assert "bees" in learnable
    assert "Voss" not in learnable
    assert ("Ghent" in learnable) == ("Ghent" in said)


def test_a_request_that_runs_on_is_not_sure_of_the_message_before():
    assert not any(command.certain for command in parse_commands("Don't save it or commit it"))
