import pytest

from sessions_app.learning.reading import restates, supersedes


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Standup is at 09:15.", "Standup moved to 10:30."),
        ("Standup moved to 10:30.", "Standup is now at 11am"),
        ("Our daily standup is at 9", "Our daily standup has been moved to 9:30."),
        ("The retro is on Tuesdays.", "The retro is on Thursdays."),
        ("Invoices go out on the 3rd.", "Invoices go out on the 5th."),
        ("We deploy on Tuesdays.", "We now deploy on Thursdays."),
        ("staging is at staging.acme.com", "staging is at staging2.acme.com"),
        ("Staging URL: https://a.acme.com", "Staging is at b.acme.com."),
        ("Our main repo is acme/backend", "Our main repo is acme/core"),
        ("I want charts in reports.", "I no longer want charts in reports."),
        ("I no longer want charts in reports.", "I want charts in reports again."),
        ("I want charts in reports.", "I don't want charts anymore."),
        ("I love coriander", "I can't stand coriander"),
        ("I'm vegetarian.", "I'm not vegetarian any more."),
        ("I drink coffee.", "I stopped drinking coffee."),
        ("Always use emojis", "Never use emojis"),
        ("I live in Ghent", "I moved to Lyon"),
        ("I live in Ghent", "I've just moved to New York."),
        ("User lives in Ghent", "I moved to Lyon last month (2026-02)."),
        ("My sister lives in Oslo", "My sister moved to Rome"),
        ("I work at Initech.", "I now work for Globex."),
        ("I work at Initech.", "I started a new job at Globex."),
        ("I work at Initech.", "I left Initech."),
        ("My name is Alice.", "My name is Alicia."),
        ("I'm 34 years old", "I'm 35"),
        ("I have two kids", "I have three kids"),
        ("My manager is Dana.", "My new manager is Tom Ng."),
        ("The client is Acme Corp", "The client is Globex"),
        ("My favourite colour is green", "My favorite color is dark blue"),
        ("The default branch is master", "The default branch is main"),
        ("I prefer tabs over spaces", "I prefer spaces over tabs"),
        ("I prefer tea to coffee", "I prefer coffee to tea"),
        ("I use Vim.", "I switched from Vim to Emacs."),
        ("I prefer dark mode", "I prefer light mode"),
        ("I prefer TypeScript for code examples", "I prefer Python for code examples"),
        ("answer in French", "answer in German"),
        ("Ich wohne in Bonn.", "Ich wohne jetzt in Köln."),
    ],
)
def test_new_value_or_reversal_supersedes(old, new):
    assert supersedes(new, old)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I love hiking", "I love jazz"),
        ("I love hiking", "I don't like jazz"),
        ("I like jazz piano", "I don't like jazz"),
        ("I don't eat pork", "I don't eat beef"),
        ("I'm allergic to nuts", "I'm allergic to cats"),
        ("I speak French", "I speak German"),
        ("I use Python", "I use Docker"),
        ("I am a nurse", "I am a runner"),
        ("I like dark chocolate", "I like light beer"),
        ("Ticket 4411 is due on Monday", "Ticket 4412 is due on Friday"),
        ("Ticket OPS-1 is assigned to Ana", "Ticket OPS-2 is assigned to Ana"),
        ("I own ticket 4411", "I own ticket 4412"),
        ("I'm working on OPS-12", "I'm working on OPS-13"),
        ("My sister lives in Oslo", "My brother lives in Rome"),
        ("My sister lives in Oslo", "I live in Rome"),
        ("My name is Alice", "My dog's name is Rex"),
        ("My friend is Ana", "My friend is Bo"),
        ("I live in Ghent", "I live in a small flat"),
        ("I live in Ghent", "I moved to Postgres for analytics"),
        ("I live in Ghent", "We moved to Kubernetes"),
        ("I live in Ghent", "I used to live in Lyon"),
        ("I live in Ghent", "I lived in Lyon"),
        ("I work at Initech", "I work at night"),
        ("I work at Initech", "I work as a tester"),
        ("Standup is at 09:15", "Retro is at 10:30"),
        ("Standup is at 09:15", "Standup is on Zoom"),
        ("Standup is at 09:15", "Standup is 15 minutes"),
        ("The design standup is at 09:15", "Standup moved to 10:30"),
        ("Standup on Monday is at 9:00", "Standup on Friday is at 10:00"),
        ("staging is at staging.acme.com", "production is at acme.com"),
        ("The staging database is at db.acme.com", "Staging moved to s2.acme.com"),
        ("Dana is in Berlin", "Dana is in Marketing"),
        ("I play tennis on Mondays", "I play tennis on Thursdays"),
        ("I visited Rome in 2019", "I visited Rome in 2021"),
        ("I prefer tea over coffee", "I prefer trains over planes"),
        ("I prefer tea over coffee", "I prefer water over coffee"),
        ("My name is Alice and I live in Ghent", "I moved to Lyon"),
        ("I live in Ghent and work at Initech", "I moved to Lyon"),
        ("I love hiking and jazz", "I no longer love hiking"),
        ("I live in Ghent", "I live in Ghent."),
        ("", ""),
    ],
)
def test_compatible_facts_stay_side_by_side(old, new):
    assert not supersedes(new, old)


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        ("I'm vegetarian.", "btw, I am vegetarian!", True),
        ("I don’t drink", "I really do not drink.", True),
        ("staging is at staging.acme.com", "Staging is at staging2.acme.com", False),
        ("I prefer tabs over spaces", "I prefer spaces over tabs", False),
        ("I use C", "I use C++", False),
        ("The offset is 5", "The offset is -5", False),
        ("👍", "👎", False),
    ],
)
def test_restating_ignores_only_punctuation_fillers_and_contractions(old, new, same):
    assert restates(new, old) is same
