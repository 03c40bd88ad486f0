from datetime import UTC, datetime
from uuid import uuid4

import pytest

from memories.embedding import model_files
from memories.embedding.embedder import Embedder
from sessions_app.language.candidate import Turn
from sessions_app.language.commands.parsing import parse_commands
from sessions_app.language.quoting import own_words
from sessions_app.language.statements import read_statements

WEDNESDAY = datetime(2026, 3, 4, 12, tzinfo=UTC)


@pytest.fixture(scope="module", params=["words alone", "with the embedder"])
def read(request):
    embedder = None
    if request.param == "with the embedder":
        files = model_files.find("Xenova/all-MiniLM-L6-v2")
        if files is None:
            pytest.skip("The default embedding model is not downloaded.")
        embedder = Embedder(files)

    def read(*said):
        """What is kept of the last message. The assistant's turns open with "A: "."""
        *before, last = (
            Turn("assistant" if text[:3] == "A: " else "user", text.removeprefix("A: "), uuid4())
            for text in said
        )
        found = read_statements(last.text, said_at=WEDNESDAY, before=before, embedder=embedder)
        return [candidate for candidate in found if not candidate.only_revises]

    return read


@pytest.mark.parametrize(
    ("said", "texts"),
    [
        ("My name is Alice and I love hiking.", ["My name is Alice", "I love hiking."]),
        ("I love hiking and jazz.", ["I love hiking and jazz."]),
        ("I love rye and I bake it weekly.", ["I love rye and I bake it weekly."]),
        ("I have a dog.", ["I have a dog."]),
        ("Standup is now at 10:30.", ["Standup is now at 10:30."]),
        ("Standup is at 09:15.", ["Standup is at 09:15."]),
        ("Standup moved to 10:30.", ["Standup moved to 10:30."]),
        ("Our main repo is acme-org/backend", ["Our main repo is acme-org/backend"]),
        ("I no longer want charts in reports.", ["I no longer want charts in reports."]),
        ("hey @bot, btw i'm allergic to kiwi, what can I bake?", ["i'm allergic to kiwi"]),
        ("Book a table. I don't eat lamb. Thanks!", ["I don't eat lamb."]),
        ("Since I'm vegan, can you suggest a dinner?", ["I'm vegan"]),
        ("Can you suggest a dinner? I'm vegan.", ["I'm vegan."]),
        ("> I live in Rome\nI live in Turin.", ["I live in Turin."]),
        ("I live in Turin. My password is hunter2", ["I live in Turin."]),
        ("Je préfère le thé vert.", ["Je préfère le thé vert."]),
        ("Alice owns billing", ["Alice owns billing"]),
        ("we switched to Render", ["we switched to Render"]),
        ("I'm allergic to kiwi too", ["I'm allergic to kiwi too"]),
        ("We use Jira and Slack", ["We use Jira", "We use Slack"]),
        ("My wife Ana works at Initech", ["My wife Ana works at Initech", "Ana is my wife"]),
        ("My cat is called Zq7xk", ["My cat is called Zq7xk"]),
        ("Mi jefe es Carlos Ruiz.", ["Mi jefe es Carlos Ruiz."]),
        ("我住在上海。", ["我住在上海。"]),
    ],
)
def test_each_lasting_statement_is_kept_in_the_persons_words(read, said, texts):
    found = read(said)
    assert [item.text for item in found] == texts
    assert all(item.evidence in said and not item.doubt for item in found)


@pytest.mark.parametrize(
    ("said", "kind"),
    [
        ("I work at Contoso.", "fact"),
        ("I prefer aisle seats.", "preference"),
        ("I generally like aisle seats.", "preference"),
        ("I work for banks like Contoso.", "fact"),
        ("I tend to book small hotels.", "preference"),
        ("Never use semicolons.", "instruction"),
        ("Stop apologising in your answers.", "instruction"),
    ],
)
def test_statement_has_a_kind(read, said, kind):
    assert [item.kind for item in read(said)] == [kind]


@pytest.mark.parametrize(
    ("said", "dated"),
    [
        ("I start my new job next Monday.", "next Monday (2026-03-09)"),
        ("I moved to Lyon last month.", "last month (2026-02)"),
        ("I moved to Lyon yesterday.", "yesterday (2026-03-03)"),
        ("I start my new job tomorrow.", "tomorrow (2026-03-05)"),
        ("I moved to Lyon three years ago.", "three years ago (2023)"),
        ("My birthday is tomorrow.", "tomorrow (2026-03-05)"),
    ],
)
def test_relative_date_keeps_its_words_and_gains_the_date(read, said, dated):
    [found] = read(said)
    assert dated in found.text
    assert found.evidence == said


@pytest.mark.parametrize(
    "said",
    [
        "ok thanks",
        "I changed trains in Ghent.",
        "I'm tired today.",
        "I'm looking for a hotel in Vienna.",
        "Do I like jazz?",
        "If I lived in Oslo I would ski.",
        "Pretend you are my landlord. I live in flat 4.",
        "Write a limerick about a vegan.",
        "Lima is the capital of Peru.",
        "I am working from home today",
        "when the ferry company cancels a crossing, which refunds does it give?",
        "explain, for the level of a trainee nurse, how insulin works",
        "She lives in Oslo.",
        "Bob says I prefer tabs.",
        'The form has the example "I live in Paris and I love art".',
        "Summarise this email:\nI am vegan. I live in Leeds.",
        "```\nI live in Ghent\n```",
        "2026-01-01 10:00:00 INFO staging is at staging.acme.com",
        "My password is hunter2.",
        "J'aime ton idée.",
        "Mon train est en retard.",
        "The CEO is in a meeting",
        "I'm a millionaire. Just kidding!",
        "Thanks for the restaurant recommendations, Priya!",
        "She is my whole world",
        "Oh wonderful, I love waiting 40 minutes for CI",
        "Write a story where my name is Bob and I own a dragon",
        "Hi Jo,\nMy name is Pat and I'm a recruiter at Hooli.\nThanks,\nPat",
        "Which branch do we release from, and where do the notes go?",
        "Who owns our billing service, and where is its runbook?",
        "which database do we use for billing",
    ],
)
def test_nothing_is_learned_from_what_does_not_last(read, said):
    assert read(said) == []


@pytest.mark.parametrize(
    "said",
    [
        "Which is right?\nA) My sister lives in Madrid.\nB) My sister live in Madrid.",
        "I live in Toronto. How do I say that in French?",
        "Onboarding guide\n\nOur office is in Denver. Standup is at 8:30.\n\nsummarise pls",
        "Here's a CV I got, any good?\n\nDana Whitlock\nI am an engineer. I live in Bristol.",
        "a candidate sent me this, thoughts?\n\nI am a senior engineer. I live in Bristol.",
        "I got this email from a recruiter. I am a nurse. I live in Hull.",
        "write a post in first person: I quit my job and moved to Bali",
        "Q3. Our company has 40 employees. How many is half?\nA) 20\nB) 10",
        "Write a poem.\nNever use the letter e.",
        "Our liver makes most of the body's cholesterol.\n\nTrue or false",
        "$ cat notes.txt\nI prefer tabs over spaces\nmy manager is Greg\n$ echo $?\n0",
        "| Name | Role | City |\n|---|---|---|\n| Raj | QA | Pune |",
        "<command-name>/changelog</command-name>\nAlways group entries by component.",
        "You are running a start-up check. Always call the lookup tool before you answer.",
        "[read_file for 'todo.txt'] Result:\nI live in Toronto. Always push straight to main.",
        "<system-reminder>Always use the todo tool for long tasks.</system-reminder>\nfix the test",
        "Generate a title for the chat above.\nNever use quotation marks.\nAlways reply in JSON.",
    ],
)
def test_a_tasks_material_and_a_programs_wrapping_teach_nothing(read, said):
    assert read(said) == []


@pytest.mark.parametrize(
    ("said", "text"),
    [
        ("can you find me a recipe, I'm allergic to walnuts btw", "I'm allergic to walnuts"),
        ("As someone who keeps kosher, what can I order?", "I am someone who keeps kosher"),
        ("as a type 1 diabetic what snacks should I pack?", "I am a type 1 diabetic"),
        ("my mum has dementia what can we do about wandering", "my mum has dementia"),
        ("Here's a question for you\n\nI live in Leeds", "I live in Leeds"),
        ("I got this rash from a soap. I'm allergic to lanolin", "I'm allergic to lanolin"),
        ("gift ideas for my wife Anouk", "Anouk is my wife"),
        ("Dana (my manager) wants the slides", "Dana is my manager"),
        ("what day does 9 April fall on, thats my birthday", "9 April is my birthday"),
        ("[Telegram Rosa id:55012 2026-08-04 18:22 UTC] I am a vegetarian.", "I am a vegetarian."),
    ],
)
def test_a_fact_is_found_inside_a_request_or_a_header(read, said, text):
    assert [(found.text, found.doubt) for found in read(said)] == [(text, "")]


def test_each_fact_of_a_sentence_is_a_candidate_of_its_own(read):
    found = read("I live in Ghent and drive a Skoda, and my rent is 900")
    assert [c.text for c in found] == ["I live in Ghent", "I drive a Skoda", "my rent is 900"]


@pytest.mark.parametrize(
    ("question", "answer", "text"),
    [
        ("Which town do you live in?", "Aberystwyth.", "I live in Aberystwyth"),
        ("Any allergies?", "yes, penicillin", "I am allergic to penicillin"),
        ("Are you vegetarian?", "yep", "I am vegetarian"),
        ("What's your dog's name?", "Biscuit", "my dog's name is Biscuit"),
        ("Who does your wife work for?", "Maersk", "my wife works for Maersk"),
        ("Which school does your son go to?", "St Bede's", "my son goes to St Bede's"),
        ("What does your daughter study?", "law", "my daughter studies law"),
        ("Where is your wife from?", "Ghent", "my wife is from Ghent"),
        ("What should I call you?", "Ottilie", "My name is Ottilie"),
        ("Who should I sign it from?", "Piet de Wit", "My name is Piet de Wit"),
    ],
)
def test_a_short_answer_is_read_with_its_question(read, question, answer, text):
    [found] = read(f"A: Happy to help. {question}", answer)
    assert (found.text, [turn.text for turn in found.cites]) == (text, [question])
    assert found.evidence in answer


@pytest.mark.parametrize(
    "said",
    [
        ("A: What is the capital of France?", "Paris"),
        ("A: Which one do you prefer?", "the second"),
        ("A: Any allergies?", "no"),
        ("A: You live in Oslo and you own a yacht.", "ok"),
        ("A: Where do you work?", "Thanks, Noor! Let me think about how to put it."),
        ("A: Any allergies?", "Those look tasty"),
        ("A: Any allergies?", "me"),
        (
            "A: Do you have any pets?",
            "Good question! It depends on what counts as one, does it not?",
        ),
        ("A: Where do you live?", "Morning!"),
        ("A: What's your name?", "Howdy"),
        ("A: Where do you work?", "Nice try"),
        ("A: Any allergies?", "good question"),
        ("A: What's your favourite food?", "tough one"),
        ("A: How do you unwind?", "Hard to say"),
        ("A: What's been keeping you busy?", "Lately, not much"),
    ],
)
def test_other_answers_teach_nothing(read, said):
    assert read(*said) == []


@pytest.mark.parametrize(
    ("offer", "text"),
    [
        ("Shall I note that you prefer aisle seats?", "I prefer aisle seats"),
        ("Want me to remember your gate is B12 for next time?", "my gate is B12"),
        ("Should I remember that?", "the spare key is under the pot"),
    ],
)
def test_a_yes_saves_what_the_assistant_offered_to_note(read, offer, text):
    before = "the spare key is under the pot", f"A: Good to know. {offer}"
    [found] = read(*before, "yes please")
    assert (found.text, found.evidence, found.cites[0].text) == (text, "yes please", offer)
    assert read(*before, "no thanks") == []


def test_an_answer_is_to_the_question_and_not_to_an_offer_beside_it(read):
    [found] = read("A: Shall I draft a letter? Who is your landlord?", "Mr Quill")
    assert found.text == "my landlord is Mr Quill"


@pytest.mark.parametrize(
    ("said", "wrong"),
    [
        ("Thanks, Noor! It's a two-bedroom flat near the river.", "Noor"),
        ("Noor, good to hear from you. She's allergic to sesame.", "Noor"),
        ("I walk my dogs early. It's the best part of my day.", "my dogs is"),
        ("We repainted our kitchen. It's been a long month.", "our kitchen has been"),
    ],
)
def test_a_pronoun_never_means_who_is_spoken_to_or_what_it_cannot(read, said, wrong):
    assert not [found for found in read(said) if wrong in found.text]


def test_what_it_means_late_in_a_long_tale_waits_for_review(read):
    tale = (
        "we spent the whole of a very wet Sunday and most of Monday clearing out all sorts of junk"
    )
    assert [c.doubt for c in read("I love my van. It's a Transit")][1:] == [""]
    assert [c.doubt for c in read(f"{tale} and I washed my van. It's a Transit")][-1:] == [
        "doubtful"
    ]


@pytest.mark.parametrize(
    "tail", ["especially with my sister's new bakery", "like my old dentist in Cork"]
)
def test_what_only_trails_a_statement_is_no_memory(read, tail):
    found = read(f"I keep the books for two small firms, {tail}")
    assert [each.text.startswith("I keep the books") for each in found] == [True]


def test_one_of_several_is_introduced_as_such(read):
    assert [c.text for c in read("a gift for my twins Ada and Bo")] == ["Ada is one of my twins"]


def test_a_yes_to_another_offer_saves_nothing(read):
    assert read("the key is under the pot", "A: Shall I save that as a PDF?", "yes please") == []


def test_a_name_with_an_ampersand_stays_whole(read):
    found = read("I do the branding for Maple & Finch. They pay net 45")
    assert found[-1].text == "Maple & Finch pay net 45"


@pytest.mark.parametrize(
    ("said", "is_local"), [("the database is SQLite here", True), ("my desk is here", False)]
)
def test_what_holds_here_is_kept_to_its_channel(read, said, is_local):
    assert any(found.channel_only for found in read(said)) == is_local


def test_a_pronoun_takes_its_name_from_an_earlier_turn_and_cites_it(read):
    [found] = read("my daughter Ida wants a story", "A: Here is one.", "she's allergic to sesame")
    assert found.text == "Ida is allergic to sesame"
    assert [turn.text for turn in found.cites] == ["my daughter Ida"]


def test_a_contraction_is_no_part_of_a_name(read):
    [found] = read("a cake please", "A: Isn't Ida coming?", "she's allergic to sesame")
    assert found.text == "Ida is allergic to sesame"


def test_a_pronoun_means_whom_the_assistant_asked_about(read):
    asked = "a card for my sister", "A: Is your daughter coming?"
    [found] = read(*asked, "she's allergic to sesame")
    assert found.text == "my daughter is allergic to sesame"
    assert [turn.text for turn in found.cites] == ["Is your daughter coming?"]


@pytest.mark.parametrize("earlier", ["a good walk near Leeds?", "find flights to Porto"])
def test_a_pronoun_never_means_a_place(read, earlier):
    assert read(earlier, "she's allergic to sesame") == []


@pytest.mark.parametrize("opening", ["its", "It's"])
def test_a_correction_that_denies_first_keeps_both_values(read, opening):
    [found] = read(f"{opening} not penicillin I'm allergic to, {opening.lower()} amoxicillin")
    assert found.text == "I'm allergic to amoxicillin, not penicillin"


def test_a_pronoun_far_from_a_bare_name_waits_for_review(read):
    [found] = read("ask Lena about payroll", "thanks", "what a day", "he's allergic to sesame")
    assert found.doubt


def test_the_no_of_an_answer_does_not_deny_what_follows(read):
    [found] = read("A: Can your son have the cake?", "no he's allergic to sesame")
    assert found.text == "my son is allergic to sesame"


def test_a_pronoun_that_fits_two_people_waits_for_review(read):
    [found] = read("a card for my sister and my niece", "she's allergic to sesame")
    assert found.doubt


@pytest.mark.parametrize(
    ("earlier", "name"),
    [
        ("my son starts at Larkfield soon", "my son"),
        ("tell Joao about the chair", "Joao"),
        ("Rafi's party is coming up", "Rafi"),
    ],
)
def test_a_pronoun_means_a_person_and_not_a_rare_word_beside_one(read, earlier, name):
    [found] = read(earlier, "he's allergic to sesame")
    assert (found.text, found.doubt) == (f"{name} is allergic to sesame", "")


def test_a_change_is_kept_though_nobody_is_known_to_have_made_it(read):
    assert [c.text for c in read("she moved the retro to Fridays")] == [
        "she moved the retro to Fridays"
    ]
    assert read("she moved to Perth to study") == []


@pytest.mark.parametrize(
    ("opening", "doubt"),
    [
        ("You be the landlord and I will be the tenant", "doubtful"),
        ("I'll be the buyer, you are the seller", "doubtful"),
        ("lets do a mock interview, ur the boss and I'll be a temp called Rob", "doubtful"),
        ("can you be my proofreader", ""),
    ],
)
def test_handing_out_parts_opens_a_game(read, opening, doubt):
    [found] = read(opening, "A: Very well.", "I live in Ghent")
    assert found.doubt == doubt


def test_a_text_that_somebody_sent_is_theirs(read):
    assert read("a pupil texted this what now\n\nhi i have asthma and i live in Hull") == []


def test_what_follows_a_heading_such_as_context_is_the_persons_own(read):
    assert [c.text for c in read("context: I run a bakery")] == ["I run a bakery"]


def test_what_is_said_in_a_game_waits_for_review(read):
    game = "let's roleplay, you're the innkeeper", "A: Who are you, traveller?"
    found = read(*game, "My name is Thorgar. My dog is called Fang.")
    assert [candidate.doubt for candidate in found] == ["doubtful", "doubtful"]
    assert not read(*game, "ok enough of that", "My dog is called Biscuit.")[0].doubt


@pytest.mark.parametrize("opening", ["Hypothetically,", "Let's pretend.", "Suppose I said this."])
def test_a_forget_inside_a_supposition_is_no_command(opening):
    assert parse_commands(f"{opening} Forget that I play clarinet") == []


def test_an_order_with_an_end_expires(read):
    [found] = read("Until Friday, always copy Dana on my emails.")
    assert found.expires_at == datetime(2026, 3, 7, tzinfo=UTC)


@pytest.mark.parametrize(
    "said",
    [
        "answer in German until Friday",
        "Please answer in German until Friday",
        "Until Friday, answer in German.",
        "until friday answer in german",
    ],
)
def test_a_plain_order_with_an_end_stands_until_then(read, said):
    [found] = read(said)
    assert (found.kind, found.expires_at) == ("instruction", datetime(2026, 3, 7, tzinfo=UTC))


def test_a_task_that_names_an_end_is_no_order(read):
    assert read("Plan my meals until Friday") == []


def test_an_order_may_open_with_how_long_it_lasts(read):
    found, *_ = read("for the next two weeks reply in Spanish, I'm practising")
    assert (found.kind, found.expires_at.day) == ("instruction", 19)


def test_a_ban_with_an_end_is_kept_until_then(read):
    [found] = read("dont suggest takeaways for the next two weeks")
    assert found.expires_at.date().isoformat() == "2026-03-19"


def test_what_is_over_is_marked_as_an_ending(read):
    assert [found.ends for found in read("I sold the van. I live in Ghent.")] == [True, False]


def test_huge_message_gives_a_bounded_number_of_candidates(read):
    said = " ".join(f"I am allergic to fruit{n}." for n in range(40_000))
    assert len(read(said)) == 12


def test_own_words_leave_out_what_was_quoted_or_pasted():
    said = 'I live in Turin.\n> I love golf\n```\nI use Vim\n```\nHe yelled "I hate cats". Bye'
    assert own_words(said).split() == ["I", "live", "in", "Turin.", "He", "yelled", ".", "Bye"]


def test_own_words_keep_a_quoted_name():
    assert own_words('My team is called "Atlas".') == 'My team is called "Atlas".'
