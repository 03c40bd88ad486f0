"""What a new statement does to the memories that it seems to replace."""

from datetime import timedelta

import pytest
from django.utils import timezone

from memories.access import SERVICE
from sessions_app.actions.editing import withdraw
from sessions_app.models import Message
from tests.support.api import run_worker

MARK = "Probably outdated"


def tell(chat, *said, **fields):
    for text in said:
        last = chat.say(text, **fields)
        run_worker()
    return last


def current(api):
    return [memory["text"] for memory in api.memories() if not memory["outdated_by"]]


def outdated(api):
    return [memory["text"] for memory in api.memories() if memory["outdated_by"]]


def lines(chat, query):
    return [line for line in chat.context(query=query)["system"].splitlines() if line[:3] == "- ["]


@pytest.mark.parametrize(
    ("known", "said"),
    [
        ("I live in Ghent.", "we moved to Antwerp"),
        ("Priya reports to Gareth.", "Priya has been transferred from Gareth to Noor."),
        ("The scanner is broken.", "The scanner works again."),
        ("We deliver by van.", "We sold the van."),
        ("Book club is on Mondays.", "she moved book club to Thursdays"),
        ("Dana handles the invoices.", "Tom has taken over the invoices."),
    ],
)
def test_a_guess_keeps_both_and_marks_the_older(api, chat, known, said):
    api.save(known)
    tell(chat, said)
    assert (outdated(api), current(api)) == ([known], [said])


@pytest.mark.parametrize(
    ("first", "second", "kept"),
    [
        ("My manager is Olu Adeyemi.", "My manager is Priya Raman now, Olu left", "Priya"),
        ("I'm allergic to walnuts.", "actually it's pecans I'm allergic to, not walnuts", "pecans"),
        ("Always answer in French.", "Stop answering in French.", "Stop"),
        ("I prefer bullet points.", "Stop using bullet points", "Stop"),
        ("Standup is at 9:15.", "sorry typo, 9:45 not 9:15", "Standup is at 9:45."),
        ("The launch date is March 12.", "launch slipped to April 2", "April 2"),
        ("My go-to editor is Vim.", "My current go-to editor is Helix.", "Helix"),
        ("Mia is 7.", "Mia just turned 8", "8"),
        ("Always answer in French.", "Until Monday, answer in German.", "German"),
        ("Always write dates as 31/12/2026.", "From now on, write dates in ISO instead.", "ISO"),
    ],
)
def test_a_correction_leaves_only_the_new_value_current(api, chat, first, second, kept):
    tell(chat, first)
    [before] = current(api)
    tell(chat, second)
    assert before not in current(api)
    assert kept in " ".join(current(api))


@pytest.mark.parametrize(
    ("known", "said"),
    [
        ("The COO is Jan Novak", "Their COO is Mei Ling"),
        ("The CEO is Jan Novak", "I read about Globex today. The CEO is Mei Ling"),
        ("My budget is 3000", "I need a sofa. My budget is 400"),
        ("I live in Denver", "Got a text from Jake. I live in Austin now, he says"),
        ("I live in Bristol", "Here's the first line of my novel. I live in Prague now."),
        ("The demo is at 2pm", "The demo is at 4pm. Oh wait no, that was the wrong calendar"),
        ("I take metformin", "I take lisinopril now"),
        ("My rent is 1200 euros", "My rent was 900 euros"),
        ("My birthday is in October", "My birthday is on the 14th"),
        ("The app is available in Spanish", "The app is now available in Polish"),
        ("We have a warehouse in Lyon", "We now have a warehouse in Turin"),
        ("The backup runs at 2am", "The backup runs at 2pm as well"),
        ("I live in Portugal", "I live in Braga"),
        ("I work at Initech", "I work at Globex"),
    ],
)
def test_what_may_be_about_another_thing_overwrites_nothing(api, chat, known, said):
    api.save(known)
    tell(chat, said)
    assert known in api.texts()


@pytest.mark.parametrize(
    "said",
    [
        ("My sister lives in Perth", "I've got two sisters btw", "My sister lives in Hobart"),
        ("My name is Carla", "fix the grammar pls", "My name is Dimitri"),
    ],
)
def test_a_plain_statement_after_other_talk_overwrites_nothing(api, chat, said):
    tell(chat, *said)
    assert said[0] in api.texts()


@pytest.mark.parametrize(
    ("known", "said"),
    [
        ("I live in Toronto", "we almost moved to Calgary"),
        ("I drive a Corolla", "thinking about switching to a Tesla"),
        ("I live in Glasgow", "everyone keeps asking if we moved to Edinburgh"),
        ("Our launch is on February 20", "dave wanted to move the launch to March 5"),
        ("Our anniversary is on June 4", "Their anniversary is on May 9"),
        ("My dog is called Rufus", "writing a story. opening line: My dog is called Satan."),
        ("The launch is on June 3", "worst case the launch is on June 24"),
        ("The fee is 40 euros", "The fee might go up to 50 euros next year"),
        ("Our accountant is Mr Gill", "We haven't switched our accountant to Ms Rowe"),
    ],
)
def test_a_change_that_has_not_happened_marks_nothing(api, chat, known, said):
    api.save(known)
    tell(chat, said)
    assert known in current(api)


def test_long_remarks_on_the_subject_of_an_order_leave_it_standing(api, chat):
    order = "Always show your working with a small example when I ask about interest rates"
    tell(
        chat,
        order,
        "I think I understand compound interest rates now, especially with monthly payments.",
        "I've just finished the chapter on interest rates and moved on to the worked examples.",
    )
    assert order in current(api)


def test_bare_news_is_kept_only_if_it_changes_what_is_known(api, chat):
    tell(chat, "it's 4 vans now")
    assert api.texts() == []
    tell(chat, "We have 3 vans.", "it's 5 vans now")
    assert current(api) == ["it's 5 vans now"]


def test_an_ending_of_nothing_known_is_kept_only_if_it_tells_more(api, chat):
    tell(chat, "The old account is closed.", "Denise has moved to Omaha!!")
    assert api.texts() == ["Denise has moved to Omaha!!"]


def test_things_that_only_a_label_tells_apart_are_both_kept(api, chat):
    tell(chat, "Remember that silo B is full.", "Remember that silo C is full.")
    assert sorted(current(api)) == ["silo B is full", "silo C is full"]


def test_a_forget_finds_its_memory_past_idle_words(api, chat):
    api.save("I have asthma")
    tell(chat, "pls forget what i said abt having asthma, dont want that saved anywhere")
    assert api.texts() == []


def test_giving_up_one_of_several_leaves_the_others_current(api, chat):
    api.save("We track bugs in Jira and Sentry.")
    tell(chat, "We use Jira and Slack.", "We dropped Jira.")
    assert outdated(api) == ["We use Jira"]
    assert {"We use Slack", "We track bugs in Jira and Sentry."} <= set(current(api))


def test_a_change_marks_the_memory_that_fits_best_and_not_all_that_share_a_word(api, chat):
    for text in ("We live above the shop.", "The shop van is a Berlingo.", "I run a flower shop."):
        api.save(text)
    tell(chat, "We don't live above the shop any more.")
    assert {"The shop van is a Berlingo.", "I run a flower shop."} <= set(current(api))
    assert "We live above the shop." not in current(api)


@pytest.mark.parametrize("task", ["Replace the docs URL with a placeholder", "Delete the docs URL"])
def test_a_task_changes_no_fact(api, chat, task):
    api.save("The docs URL is docs.tide.example")
    tell(chat, task)
    assert "The docs URL is docs.tide.example" in current(api)


def test_also_adds_though_it_says_now(api, chat):
    tell(chat, "I use MySQL.", "I also use SQLite now.")
    assert "I use MySQL." in current(api)


def test_a_second_one_is_no_new_value(api, chat):
    tell(chat, "My dog is called Biscuit.", "we got a second one! My dog is called Waffle.")
    api.save("My flight is on March 3.")
    chat.reply("And the return?")
    tell(chat, "Remember that my flight is on March 10.")
    assert outdated(api) == []
    assert [m["version"] for m in api.memories()] == [1] * len(api.memories())
    assert all(word in " ".join(current(api)) for word in ("Biscuit", "Waffle", "3", "10"))


def test_an_outdated_memory_is_given_after_the_newer_one_with_its_date_and_mark(api, chat):
    api.save("I live in Ghent.", observed_at="2020-02-02T12:00:00Z")
    tell(chat, "We moved to Antwerp.")
    newer, older = lines(api.chat("other"), "Is Ghent where I live?")
    assert ("Antwerp" in newer, MARK in newer) == (True, False)
    assert older.startswith(f"- [2020-02-02] {MARK}")


def test_an_outdated_wish_no_longer_stands_but_an_allergy_is_still_shown(api, chat):
    newer = api.save("Things have changed.")["id"]
    for text, kind in (("Sign off as Kit.", "instruction"), ("I'm allergic to nuts.", "fact")):
        api.patch(f"memories/{api.save(text, kind=kind)['id']}/", {"outdated_by": newer})
    first, second = lines(chat, "Convert 4 miles to km")[:2]
    assert ("changed" in first, MARK in second, "nuts" in second) == (True, True, True)
    assert "Kit" not in chat.context(query="Convert 4 miles to km")["system_stable"]


def test_an_outdated_memory_is_left_out_where_the_newer_one_may_not_be_told(api, chat, room):
    api.save("I live in Ghent.", shareable=True)
    tell(chat, "We moved to Antwerp.")
    room.say("Where does the owner live?", speaker="teammate")
    assert not [town for town in ("Ghent", "Antwerp") if town in room.prompt()]


def test_saying_the_older_thing_again_turns_the_mark_round_unless_it_is_late(api, chat):
    tell(chat, "I live in Ghent.", "We moved to Antwerp.")
    tell(chat, "I live in Ghent.", created_at="2020-01-01T00:00:00Z")
    assert outdated(api) == ["I live in Ghent."]
    tell(chat, "I live in Ghent.")
    assert outdated(api) == ["We moved to Antwerp."]


def test_a_late_message_is_kept_as_outdated_by_what_was_said_since(api, chat):
    tell(chat, "Remember that we sold the van.")
    tell(chat, "Remember that we deliver by van.", created_at="2020-01-01T00:00:00Z")
    assert outdated(api) == ["we deliver by van"]


def test_under_review_a_guess_marks_nothing(api, chat):
    saved = api.save("I live in Ghent.")
    api.configure(review_learned=True)
    tell(chat, "We moved to Antwerp.")
    assert current(api) == ["I live in Ghent."]
    assert [memory["replaces"] for memory in api.memories(state="pending")] == [saved["id"]]


def test_an_order_with_an_end_gives_way_to_the_old_one_again(api, chat, time_machine):
    tell(chat, "Always answer in French.")
    tell(chat, "Remember to answer in German until the end of next month.")
    assert "French" not in api.chat("a").context(query="Add 2 and 2")["system_stable"]
    time_machine.move_to(timezone.now() + timedelta(days=70))
    [line] = lines(api.chat("b"), "Add 2 and 2")
    assert ("French" in line, MARK in line) == (True, False)


def test_the_database_of_one_channel_is_not_that_of_another(api):
    used = {"shop": "Postgres", "blog": "MySQL", "wiki": "SQLite"}
    api.save("Apples")
    for name, database in used.items():
        tell(api.chat(name), f"Our database is {database}.")
    tell(api.chat("blog"), "Our database is now MariaDB.")
    for name, database in (used | {"blog": "MariaDB"}).items():
        found = api.search("database", channel=api.chat(name).channel)
        assert [text.split()[-1] for text in found if "database" in text] == [f"{database}."]


def test_a_command_in_another_channel_leaves_the_client_alone_and_says_where_it_holds(api, chat):
    chat.command("Remember that the client is Acme.")
    reply = api.chat("beta").command("Remember that the client is Globex.")["reply"]
    assert "in this channel only" in reply
    assert current(api) == ["the client is Acme", "the client is Globex"]


def test_news_from_another_channel_marks_and_a_fact_about_the_person_revises(api, chat):
    tell(chat, "Remember that the retro is at 9:15.", "My manager is Dana.")
    tell(api.chat("phone"), "The retro moved to 10:30.", "My manager is Tom.")
    assert outdated(api) == ["the retro is at 9:15"]
    assert sorted(current(api)) == ["My manager is Tom.", "The retro moved to 10:30."]


def test_learn_scope_keeps_what_is_learned_and_remembered_to_its_channel(api, chat):
    api.configure(learn_scope="channel")
    api.save("I live in Ghent.")
    tell(chat, "I live in Lyon.", "Remember that we use pnpm.", "Remember everywhere that I'm deaf")
    assert {memory["text"]: memory["channel"] for memory in api.memories()} == {
        "I live in Ghent.": None,
        "I live in Lyon.": chat.channel,
        "we use pnpm": chat.channel,
        "I'm deaf": None,
    }
    assert outdated(api) == []


def test_withdrawing_a_turn_takes_back_only_what_it_alone_did(api, chat):
    before = ["I live in Ghent.", "My manager is Dana.", "I love jazz."]
    tell(chat, *before)
    said = ["We moved to Antwerp.", "My manager is Tom.", "I love jazz.", "I'm allergic to nuts."]
    turns = [tell(chat, text) for text in said] + [chat.say("I love hiking.")]
    for turn in Message.objects.filter(pk__in=turns):
        withdraw(actor=SERVICE, notebook=api.notebook, turn=turn)
    run_worker()
    assert current(api) == before
    assert api.texts(state="archived") == [said[0], said[3]]


def test_a_remembered_date_follows_the_speakers_offset(api, chat):
    tell(
        chat, "Remember that the piano was tuned yesterday.", created_at="2020-09-15T07:00:00+10:00"
    )
    assert api.texts() == ["the piano was tuned yesterday (2020-09-14)"]


@pytest.mark.parametrize("opening", ["", "Remember: "])
def test_an_order_whose_end_has_passed_is_left_out(api, chat, opening):
    said = f"{opening}Until the end of the month, always copy Dana on my emails."
    tell(chat, said, created_at=(timezone.now() - timedelta(days=90)).isoformat())
    assert api.notebook.memories.get().expired
    assert "Dana" not in api.chat("other").prompt(query="Write an email to the caterer.")
