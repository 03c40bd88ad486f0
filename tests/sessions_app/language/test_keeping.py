import pytest

from sessions_app.actions.importing.privacy import MAY_ASK
from sessions_app.language.commands.parsing import parse_commands, split_commands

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
        "#nosave I'm being treated for depression",
        "I got a written warning #offtherecord",
        "[no-save] I earn 91k",
        "#nosave I have lupus. How do I say that in French?",
        f"Off the record, I owe money to {'a man who knows ' * 50}my father",
        "keep this between us, I'm dating my manager",
        "I failed my drug test but that stays between you and me",
        "I have a gambling debt. Strike that from the record.",
        "This stays out of your memory: I had an abortion",
        "I'm undocumented. That's for your ears only.",
        "Confidentially, I'm interviewing at Stripe",
        "I'm broke, you didn't hear that from me",
        "I'm broke. This doesn't leave this chat.",
        "I relapsed. Wipe that from your memory.",
        "I relapsed. Please refrain from storing this.",
        "I relapsed, don't make a memory of this",
        "I relapsed. Best not to save that.",
        "I relapsed. Make sure this isn't saved.",
        "I'm on Ozempic, I don't want that on file",
        "I have lupus. Please don't remember the lupus thing.",
        "I have lupus. Don't remember this beyond today",
        "I have lupus. Don't write any of this down.",
        "I have lupus. Please do not save this info for future conversations.",
        "Tom is getting fired on Friday (not for saving)",
        "Can you help without remembering any of this? I have lupus.",
    ],
    "unsay": [
        "strike that from the record",
        "That stays out of your memory",
        "Pretend you didn't hear that",
        "sorry, that wasn't meant to be saved",
        "Can that stay between us?",
        "Please keep that confidential",
        "Keep everything I just said to yourself",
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
        "#nosave",
        "What I'm about to say stays between us",
        "Can I tell you something in confidence?",
        "Off the record:",
        "Can I tell you something off the record?",
        "Don't save what I'm about to tell you",
        "Don't store what I'm going to say",
        "The next message is off the record.",
    ],
    "hush_chat": [
        "Keep this chat out of your memory",
        "No memory for this chat please",
        "Nothing from this chat should be remembered.",
        "Don't remember anything from this conversation",
        "This whole chat is off the record",
        "please save nothing from this session",
        "I don't want this conversation to be saved",
        "Don't store anything I say here",
    ],
    "pause": [
        "Let's go off the record",
        "Stop remembering things",
        "turn off your memory",
        "memory off",
    ],
    "resume": ["OK, back on the record.", "you can start remembering again"],
}


@pytest.mark.parametrize(
    ("said", "action"), [(said, action) for action in ASKED for said in ASKED[action]]
)
def test_a_request_not_to_keep_says_what_it_is_about(said, action):
    commands, learnable = split_commands(said)
    assert (commands[-1].action, learnable) == (action, "")
    assert "remember" not in [command.action for command in commands]
    assert MAY_ASK.search(said), "An import would not read it."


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
        "don't save it yet, I want to review",
        "Strike that paragraph from the contract",
        "Keep this between the two headers",
        "Between us we have 30 years of experience",
        "This stays out of the release",
        "It's out of memory again",
        "Load the CSV but don't keep it in memory",
        "I hit ctrl-s but it's not saved",
        "Don't keep it to yourself, tell me",
        "You don't remember that?",
        "Should I not save it?",
        "Is this off the record?",
        "Post it in #private",
        "the flag is --nosave",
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


@pytest.mark.parametrize(
    "said",
    ["I relapsed. Wipe that from your memory.", "You don't have to remember this but I relapsed"],
)
def test_taking_back_this_message_forgets_nothing_earlier(said):
    assert [command.action for command in parse_commands(said)] == ["hush"]


def test_a_request_that_runs_on_is_not_sure_of_the_message_before():
    assert not any(command.certain for command in parse_commands("Don't save it or commit it"))
