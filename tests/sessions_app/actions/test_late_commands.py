"""Commands and statements that arrive late, or are replayed with their first `created_at`."""

from tests.support.api import run_worker

MONDAY, TUESDAY, WEDNESDAY = (f"2024-03-0{day}T12:00:00Z" for day in (4, 5, 6))


def test_a_replayed_forget_leaves_what_was_said_anew(api, chat):
    chat.command("Remember that I live in Ghent", created_at=MONDAY)
    assert chat.command("Forget where I live", created_at=TUESDAY)["action"] == "forget"
    chat.command("Remember that I live in Lyon")
    assert chat.command("Forget where I live", created_at=TUESDAY)["action"] == "refused"
    assert api.texts() == ["I live in Lyon"]


def test_a_forget_timed_in_whole_seconds_is_not_late_for_that_second(api, chat):
    api.save("I live in Ghent.", observed_at=TUESDAY.replace("Z", ".7Z"))
    assert chat.command("Forget where I live", created_at=TUESDAY)["action"] == "forget"


def test_a_late_forget_leaves_what_was_restated_since(api, chat):
    chat.say("I live in Ghent.", created_at=MONDAY)
    chat.say("I live in Ghent.", created_at=WEDNESDAY)
    assert chat.command("Forget where I live", created_at=TUESDAY)["action"] == "refused"
    assert api.texts() == ["I live in Ghent."]


def test_a_late_forget_chooses_among_what_was_known_then(api, chat):
    api.save("The staging cache is on beta.", observed_at=MONDAY)
    api.save("The staging queue is on gamma.", observed_at=WEDNESDAY)
    chat.command("Forget the memory about staging", created_at=TUESDAY)
    assert api.texts() == ["The staging queue is on gamma."]


def test_old_commands_posted_in_order_all_take_effect(api, chat):
    chat.command("Remember that I live in Ghent", created_at=MONDAY)
    assert chat.command("Change my city to Lyon", created_at=TUESDAY)["action"] == "update"
    chat.command("Forget where I live", created_at=WEDNESDAY)
    assert api.texts() == []


def test_a_late_forget_everything_leaves_what_came_after_it(api, chat):
    chat.say("I love jazz.", created_at=MONDAY)
    chat.say("I live in Ghent.", created_at=MONDAY)
    chat.say("I live in Ghent.", created_at=WEDNESDAY)
    api.save("The depot is in Lyon.")
    chat.command("Forget everything", created_at=TUESDAY)
    assert "kept" in chat.command("Yes, forget everything", created_at=TUESDAY)["reply"]
    assert sorted(api.texts()) == ["I live in Ghent.", "The depot is in Lyon."]


def test_a_late_statement_does_not_replace_what_was_restated_since(api, chat):
    chat.say("My manager is Dana.", created_at=MONDAY)
    chat.say("My manager is Dana.", created_at=WEDNESDAY)
    chat.say("My manager is Tom.", created_at=TUESDAY)
    run_worker()
    assert api.texts() == ["My manager is Dana."]


def test_a_replay_does_not_undo_a_correction_that_is_out_of_its_reach(api, chat):
    chat.command("Remember that I live in Ghent", created_at=MONDAY)
    [memory], private = api.memories(), api.chat("private")
    api.patch(f"memories/{memory['id']}/", {"text": "I live in Lyon", "channel": private.channel})
    chat.command("Remember that I live in Ghent", created_at=MONDAY)
    assert api.texts() == ["I live in Lyon"]
