"""Each memory of a Markdown file makes sense alone. All the files here are invented."""

import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memories.errors import Invalid
from memories.exchange.screening import screen
from tests.memories.exchange.reading import read, skipped_lines, texts, utc

F = "```"
READS = {
    "a ban before a list": (
        "Do not:\n- Use sudo\n- Reboot",
        ["Do not: Use sudo", "Do not: Reboot"],
    ),
    "a ban in bold": ("**Never do this:**\n\n1. Use sudo", ["Never do this: Use sudo"]),
    "a ban with no colon": ("Things to avoid\n* Globals", ["Things to avoid: Globals"]),
    "a ban as a sentence": ("Never do any of these.\n- Reboot", ["Never do any of these. Reboot"]),
    "a ban over bare lines": ("Don't:\nShout\nGuess", ["Don't: Shout", "Don't: Guess"]),
    "a bare ban over bare lines": (
        "DON'T\nUse reflection\nIgnore errors\nDO\nUse tabs",
        ["DON'T: Use reflection", "DON'T: Ignore errors", "Use tabs"],
    ),
    "a bare ban that could be half a line": (
        "Do not\nUse sudo\nReboot",
        ["Do not: Use sudo", "Do not: Reboot"],
    ),
    "bare names of lists": (
        "Foods we can't eat\n\nkiwi\ncrab\n\nPlaces I love\nCork\n\nAllergies\nLatex",
        [
            *("Foods we can't eat: kiwi", "Foods we can't eat: crab"),
            *("Places I love: Cork", "Allergies: Latex"),
        ],
    ),
    "statements that resemble such names": (
        "Wants to travel\nListens to jazz\nMondays I swim\nChess",
        ["Wants to travel", "Listens to jazz", "Mondays I swim", "Chess"],
    ),
    "a ban over spaced lines": (
        "Never:\n\nUse sudo\n\nSkip the tests\n\nLives in Cork",
        ["Never: Use sudo", "Never: Skip the tests", "Lives in Cork"],
    ),
    "a ban over spaced signs": (
        "Don'ts:\n❌ Shout\n\n❌ Guess\n✅ Smile\n\nRows.",
        ["Don'ts: ❌ Shout", "Don'ts: ❌ Guess", "✅ Smile", "Rows."],
    ),
    "a ban as an attribute": (
        '<sample kind="invalid">\nShout\n</sample>',
        ["sample (invalid): Shout"],
    ),
    "a ban round tags and headings": (
        "<never>\n<git>\nRebase\n</git>\nShout\n## Data\n- Drop it\n</never>\n\nRows.",
        ["never: git: Rebase", "never: Shout", "never: Data: Drop it", "Rows."],
    ),
    "a rule in YAML": (
        "## Kilns\n<rule>\nname: heat\nfilters:\n  # All\n  - type: cone\n</rule>\n\nRows.",
        ["Kilns:\n~~~~yaml\nname: heat\nfilters:\n  # All\n  - type: cone\n~~~~", "Kilns: Rows."],
    ),
    "questions and answers": (
        "Q: Which city?\nA: Cork\n\n- Eats meat?\n- No\n- Rows",
        ["Q: Which city?\nA: Cork", "Eats meat?\nNo", "Rows"],
    ),
    "a ban over headings": (
        "## Care\n\nNever do this:\n\n### Git\n- Rebase\n### Data\n- Drop it\n## Rules\n- Smile",
        ["Care: Never do this: Git: Rebase", "Care: Never do this: Data: Drop it", "Smile"],
    ),
    "a ban over lines in bold": (
        "**Never**\n\n**Git**\n- Rebase\n\n**Data**\n- Drop it\n\n**Always**\n- Smile",
        ["Never: Git: Rebase", "Never: Data: Drop it", "Always: Smile"],
    ),
    "a ban over bold lines ends at its opposite": (
        "**Don't:**\n\n**Git**\n- Rebase\n\n**Do:**\n\n**Git**\n- Merge",
        ["Don't: Git: Rebase", "Git: Merge"],
    ),
    "an empty ban before a heading": ("Do not:\n\n## Rules\n- Smile", ["Smile"]),
    "a bare name ends the list before it": (
        "Allergies\nLatex\nFavourite food\nKiwi",
        ["Allergies: Latex", "Favourite food: Kiwi"],
    ),
    "tags for layout": ('<table>\n<td align="left">\nRows.\n</td>\n</table>', ["Rows."]),
    "a ban past dashes": ("## Never\n- Lie\n\n---\n\n- Shout", ["Never: Lie", "Never: Shout"]),
    "a ban past a remark": (
        "Avoid:\n- Globals\n\n> Note: they leak\n\n- Use of eval",
        ["Avoid: Globals\nNote: they leak", "Avoid: Use of eval"],
    ),
    "a ban that points at bare lines": (
        "Do not do any of the following.\nUse tables\nUse emojis",
        [f"Do not do any of the following: Use {what}" for what in ("tables", "emojis")],
    ),
    "a sentence that forbids": (
        "Each is forbidden here.\n\n- Use sudo",
        ["Each is forbidden here.", "Each is forbidden here. Use sudo"],
    ),
    "a bad example that is a ban": ("## Bad\n- Never test", ["Bad: Never test"]),
    "a verdict over code": (
        f"## Style\n❌ Wrong\n\n{F}\neval(x)\n{F}\n\nCorrect\n\n{F}\nint(x)\n{F}",
        [f"❌ Wrong\n{F}\neval(x)\n{F}", f"Correct\n{F}\nint(x)\n{F}"],
    ),
    "names over bare lines": (
        "Ines\nLikes tea\nAllergic to kiwi\n\nBo\nLives in Cork",
        ["Ines: Likes tea", "Ines: Allergic to kiwi", "Bo: Lives in Cork"],
    ),
    "a pronoun for someone else": (
        "- Bo is my brother\n- He is vegan\n- Rows",
        ["Bo is my brother\nHe is vegan", "Rows"],
    ),
    "a ban as an item": ("- Never:\n- Shout", ["Never: Shout"]),
    "a ban after a list": ("- Rows\nDo not:\n- Shout", ["Rows", "Do not: Shout"]),
    "a ban as a heading": ("## Never\n- Push to main", ["Never: Push to main"]),
    "a ban as the title": ("# Forbidden\n- Push to main", ["Forbidden: Push to main"]),
    "a ban underlined": ("Never\n-----\n- Push to main", ["Never: Push to main"]),
    "a ban as a sign": ("### ❌\n- Push to main", ["❌: Push to main"]),
    "a ban as a tag": ("<never>\n- Shout\n</never>\n\nRows.", ["never: Shout", "Rows."]),
    "a ban in German": ("## Niemals\n- Duzen", ["Niemals: Duzen"]),
    "a ban two headings up": ("## Don't\n### Git\n- Rebase", ["Don't: Git: Rebase"]),
    "a ban ends with its section": (
        "## Never\n- Shout\n## Rules\n- Smile",
        ["Never: Shout", "Smile"],
    ),
    "a bold ban ends with its list": ("**Never**\n- Shout\n\nSmile.", ["Never: Shout", "Smile."]),
    "a ban over a fold": (
        "<details>\n<summary><b>Never</b></summary>\n\n- Drop tables\n\n</details>",
        ["Never: Drop tables"],
    ),
    "a ban reaches past code": (
        f"Do not:\n\n- Wipe it\n\n{F}\nrm -r\n{F}\n\n- Shout",
        [f"Do not: Wipe it\n{F}\nrm -r\n{F}", "Do not: Shout"],
    ),
    "a lead that is half a sentence": ("Is allergic to\n- Latex", ["Is allergic to: Latex"]),
    "a lead with no colon": ("Food that upsets Bo\n- Kiwi", ["Food that upsets Bo: Kiwi"]),
    "a statement above a list": ("Lives in Cork\n- Has a cat", ["Lives in Cork", "Has a cat"]),
    "a list indented by a tab": ("\t•\tRows\n\t•\tSings\n\t•\tPaints", ["Rows", "Sings", "Paints"]),
    "a topic that only a fragment needs": (
        "## Hobbies\n- Chess\n- Plays the oboe\n- I sail",
        ["Hobbies: Chess", "Plays the oboe", "I sail"],
    ),
    "a tree with no fence": ("Rows.\n\nkiln/\n├── glaze/\n└── clay/", ["Rows."]),
    "quoted code": (f"> Test with:\n> {F}\n> make\n> {F}", [f"Test with:\n{F}\nmake\n{F}"]),
    "wrapped before a place": (
        "Never restart it during\nUK office hours.",
        ["Never restart it during UK office hours."],
    ),
    "bare lines with commas": (
        "likes tea,\nhas a dog,\nrows",
        ["likes tea,", "has a dog,", "rows"],
    ),
    "bare lines in either case": (
        "Works as a nurse at the general hospital in Cork\nlikes tea",
        ["Works as a nurse at the general hospital in Cork", "likes tea"],
    ),
    "a ban ends at its opposite": (
        "Don't:\n- Shout\n- Do:\n  - Smile",
        ["Don't: Shout", "Smile"],
    ),
    "a ban over letters": ("__Never__\na) Lie\nb. Steal", ["Never: Lie", "Never: Steal"]),
    "a comment that runs on": (
        "- Use pnpm. <!-- was\n- yarn\n\n-->\n- Use tabs.",
        ["Use pnpm.", "Use tabs."],
    ),
    "wrapped before a condition": ("No pushes\nunless Ada asks", ["No pushes unless Ada asks"]),
    "bare lines above a list": ("No onions\nNo sugar\n- Rows", ["No onions", "No sugar", "Rows"]),
    "an empty field": ("Name: Ada\nAllergies:\nLikes tea", ["Name: Ada", "Likes tea"]),
    "wrapped before a dash": (
        "# Rules\nNever deploy on a Friday, whatever the ticket says about it\n— unless Ada asks.",
        ["Never deploy on a Friday, whatever the ticket says about it — unless Ada asks."],
    ),
    "a ban is not doubled": ("## Never\n- Never shout", ["Never shout"]),
    "a wrapped rule": (
        "Do not, whatever the ticket says,\nrestart the database during the day.",
        ["Do not, whatever the ticket says, restart the database during the day."],
    ),
    "wrapped with no comma": (
        "You may never, ever\nrestart it.",
        ["You may never, ever restart it."],
    ),
    "wrapped before a name": (
        "Never write to\nRedis from a view.",
        ["Never write to Redis from a view."],
    ),
    "wrapped under a bullet": ("- Do not\nrestart it\n- Rows", ["Do not restart it", "Rows"]),
    "bare lines": ("Rows.\nSings\nHas a cat", ["Rows.", "Sings", "Has a cat"]),
    "bare lines in lower case": ("likes tea\nhas a dog.", ["likes tea", "has a dog."]),
    "bare lines over dashes": ("Rows\nSings\n---\nPaints", ["Rows", "Sings", "Paints"]),
    "fields": ("**Name:** Ada\n**City**: Cork", ["Name: Ada", "City: Cork"]),
    "a comment": ("- Use pnpm.\n<!--\n- Use yarn.\n\n- Use npm.\n-->", ["Use pnpm."]),
    "a comment in a line": ("- Use pnpm. <!-- was yarn -->", ["Use pnpm."]),
    "a comment as code": ("- Mark with `<!-- x -->`", ["Mark with `<!-- x -->`"]),
    "a tree in a fence": (
        f"{F}\nkiln/\n└── glaze/\n{F}\n\n## Rules\n\n- Log every firing.",
        ["Log every firing."],
    ),
    "a diagram": (f"{F}mermaid\ngraph TD\nA-->B\n{F}\n\n- Log it.", ["Log it."]),
    "code after a rule": (
        f"Never fire above cone 6.\n\n{F}\nmake check\nmake glaze\n{F}",
        ["Never fire above cone 6."],
    ),
    "code after a colon": (
        f"Test with:\n\n{F}sh\n# all\n- x\n{F}",
        [f"Test with:\n{F}sh\n# all\n- x\n{F}"],
    ),
    "code under a heading": (f"## Build\n\n{F}sh\nmake\n{F}", [f"Build:\n{F}sh\nmake\n{F}"]),
    "a fence left open": (f"- Rows\n\n{F}\n\n## Rules\n- Smile", ["Rows", "Smile"]),
    "parents with no colon": (
        "- Staging\n  - Port 8081\n- Production\n  - Port 443",
        ["Staging: Port 8081", "Production: Port 443"],
    ),
    "parents with numbers": (
        "1. Staging\n  - Port 1\n2. Live\n- Port 2",
        ["Staging: Port 1", "Live: Port 2"],
    ),
    "parents with no bullets": (
        "Staging\n  Port 1\nLive\n\tPort 2",
        ["Staging: Port 1", "Live: Port 2"],
    ),
    "parents as headings": ("## Ada\n- Vegan\n## Bo\n- Bo fishes", ["Ada: Vegan", "Bo fishes"]),
    "fields of two spheres": (
        "## Work\n- Phone: 1\n## Personal\n- Phone: 2",
        ["Work: Phone: 1", "Personal: Phone: 2"],
    ),
    "numbers under a bullet": ("- Pets:\n1. Rex\n- Rows", ["Pets: Rex", "Rows"]),
    "steps": ("To release:\n1. Tag\n2. Push", ["To release:\n1. Tag\n2. Push"]),
    "a reason": (
        "Use a real database.\n\n**Why:** mocks hid a bug.",
        ["Use a real database.\nWhy: mocks hid a bug."],
    ),
    "a table": (
        "| Room | Seats |\n|---|--:|\n| Oak | 8 |\n| **Elm** | `a|b` |\n| Ash | |",
        ["Room: Oak; Seats: 8", "Room: Elm; Seats: `a|b`", "Room: Ash"],
    ),
    "a table of servers": ("Host | Memory\n--- | ---\ndb | 8 GB", ["Host: db; Memory: 8 GB"]),
    "a table of memories": ("| # | Memory | Kind |\n|-|-|-|\n| 1 | Rows | fact |", ["Rows"]),
    "a table of fields": (
        "| Field | Value |\n|-|-|\n| City | Cork |\n| Age | TBD |",
        ["City: Cork"],
    ),
    "a sign between entries": (
        "Rows on Sundays.\n§\nPrefers trains.",
        ["Rows on Sundays.", "Prefers trains."],
    ),
    "a quotation": ("> [!WARNING]\n> Never reboot.", ["Never reboot."]),
    "what only looks like markup": (
        "- > 5 years in Cork\n- # of cats: 2\n- Lint src/**/*.ts and lib/**/*.js\n- __init__",
        ["> 5 years in Cork", "# of cats: 2", "Lint src/**/*.ts and lib/**/*.js", "__init__"],
    ),
    "a rule as a heading": (
        "## Never push to main\n## Always sign",
        ["Never push to main", "Always sign"],
    ),
    "a rule in italics": ("*Never edit your lockfile.*", ["Never edit your lockfile."]),
    "struck-out parent": ("- ~~With yarn:~~\n  - Pin versions\n- Use pnpm", ["Use pnpm"]),
    "struck-out heading": ("## ~~Old~~\n- Use yarn\n## Rules\n- Use pnpm", ["Use pnpm"]),
    "struck out": ("- ~~Use yarn~~\n- Use pnpm", ["Use pnpm"]),
    "sections on a user and an assistant": (
        "## User\n- Rows daily.\n## Assistant\n- Is called Otto by the user.",
        ["Rows daily.", "Assistant: Is called Otto by the user."],
    ),
}


@pytest.mark.parametrize("name", ["", "CLAUDE.md", "MEMORY.md"])
@pytest.mark.parametrize("what", READS)
def test_each_memory_makes_sense_alone(what, name):
    source, expected = READS[what]
    assert texts(read(source, name)) == expected
    assert texts(read(source.replace("\n", "\r\n").encode("utf-8-sig"), name)) == expected


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("Allergies", "Allergies: Peanuts"),
        ("Things I dislike", "Things I dislike: Peanuts"),
        ("Ada's memories", "Peanuts"),
        ("USER.md - Your Human", "Peanuts"),
    ],
)
@pytest.mark.parametrize("name", ["", "notes.md", "MEMORY.md"])
def test_a_title_is_kept_unless_it_only_names_the_file(title, text, name):
    assert texts(read(f"# {title}\n- Peanuts", name)) == [text]


@pytest.mark.parametrize("width", range(56, 160, 13))
def test_a_paragraph_is_one_memory_at_any_width(width):
    paragraph = (
        "The kiln in the Cork studio is fired by Ada on Mondays, as [the rota](rota.md) says, and "
        "cools for two days (three in August) before `unload` runs for the whole batch: nobody "
        "opens it sooner, since Bo lost a shelf of Delft tiles that way in the spring of last year."
    )
    assert texts(read(textwrap.fill(paragraph, width), "AGENTS.md")) == [paragraph]


def test_a_rule_that_is_wrapped_anywhere_stays_whole():
    rule = "Do not restart Postgres or Redis on Fridays unless Ada agrees."
    words = rule.split()
    for cut in range(2, len(words)):
        source = f"{' '.join(words[:cut])}\n{' '.join(words[cut:])}"
        assert texts(read(source, "AGENTS.md")) == [rule]


def test_code_and_comments_that_are_left_out_are_reported():
    assert skipped_lines(read(f"Rows.\n\n{F}\nmake\n{F}\n\n<!-- x -->", "CLAUDE.md")) == [7, 3]


def test_a_templates_hints_and_empty_fields_are_skipped():
    bundle = read(
        "_Fill this in as you get to know them._\n\n- **Pronouns:** _(optional)_\n- **Timezone:**\n"
        "- **City:** [Your city]\n- **Allergies:** none\n- **Phone:** (01) 234\n\n"
        "## Decisions\n\n*Choices that were made, and why*\n",
        "USER.md",
    )
    assert texts(bundle) == ["Allergies: none", "Phone: (01) 234"]
    assert skipped_lines(bundle) == [1, 3, 4, 5, 11]


@pytest.mark.parametrize(
    "hint",
    [
        *("Age: <age>", "City: _e.g. Cork_", "Goals: *TBD*", "Add your notes here."),
        *("[2 lines: who they are]", "**What goes here:** Their aims."),
    ],
)
def test_other_hints_are_skipped_and_what_was_filled_in_is_not(hint):
    bundle = read(f"- {hint}\n- _Likes your short answers._", "USER.md")
    assert (texts(bundle), skipped_lines(bundle)) == (["Likes your short answers."], [1])


@pytest.mark.parametrize(
    "source",
    [
        "- **Passphrase:** Zt4hWq8sNv2KdY6p",
        "- **API key:** Zt4hWq8sNv2KdY6p",
        "- Password\n  - Zt4hWq8sNv2KdY6p",
        "| Field | Value |\n|-|-|\n| Password | Zt4hWq8sNv2KdY6p |",
    ],
)
def test_markup_hides_no_credential(source):
    bundle = screen(read(source, "MEMORY.md"))
    assert (bundle.entries, ["credential" in s.reason for s in bundle.skipped]) == ([], [True])


def test_rules_become_instructions_and_descriptions_stay_facts():
    source = (
        "# Kiln\n\nThis file provides guidance to an agent.\n\nBuild output is in dist/.\n\n"
        "## Build system\n- Vite bundles it.\n\n- Shield the exit path.\n- Sempre use Zod.\n"
        "- Run the linter first.\n- Names must be short.\n- When unsure, ask Ada.\n\n"
        "## Never\n- Shout"
    )
    kinds = [entry.kind for entry in read(source, "AGENTS.md").entries]
    assert kinds == ["fact", "fact", *["instruction"] * 6]


def test_a_habit_is_no_instruction():
    bundle = read("Never eats meat\nAlways tired\nRun 5k on Sunday\nNever use emojis")
    assert [entry.kind for entry in bundle.entries] == ["fact", "fact", "fact", "instruction"]


@pytest.mark.parametrize("name", ["style.mdc", ""])
def test_a_cursor_rule_gives_an_instruction_each_and_keeps_its_front_matter(name):
    bundle = read(
        "---\nglobs: src/*.ts\nalwaysApply: true\n---\n- Named exports.\n- No enums.", name
    )
    front = {"globs": "src/*.ts", "alwaysApply": "true"}
    assert [(e.text, e.kind, e.metadata, e.place.line) for e in bundle.entries] == [
        ("Named exports.", "instruction", front, 5),
        ("No enums.", "instruction", front, 6),
    ]


@pytest.mark.parametrize(
    "front",
    [
        'globs: ["*.py", "*.pyi"]\nalwaysApply: false',
        'paths:\n  - "*.py"\n  - "*.pyi"',
        "globs:\nalwaysApply: false\n---\n---\nglobs: *.py, *.pyi",
    ],
)
def test_a_rule_for_some_files_says_which(front):
    assert texts(read(f"---\n{front}\n---\nUse tabs.", "a.md")) == ["In *.py, *.pyi: Use tabs."]


@pytest.mark.parametrize("name", ["AGENTS.md", "agents (1).md", ""])
def test_front_matter_does_not_make_a_whole_file_one_memory(name):
    source = "---\ntitle: Rules\n---\n## Rules\n- Smile.\n## Never\n- Shout."
    assert texts(read(source, name)) == ["Smile.", "Never: Shout."]


def test_a_heading_that_is_a_day_dates_its_section():
    bundle = read("## 2025-03-04\n- Dentist.\n## 2190-01-01\n- Party.")
    assert [(e.text, e.created_at) for e in bundle.entries] == [
        ("Dentist.", utc(2025, 3, 4)),
        ("2190-01-01: Party.", None),
    ]


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("Sure! Here is everything I remember about you.", "Let me know if I should forget any."),
        ("Here’s what I have saved so far:", "Would you like me to update anything?"),
        ("Based on our conversations, this is what I know:", "That's everything I have."),
    ],
)
@pytest.mark.parametrize("listed", ["Rows\nSings", "1. Rows\n2. Sings", f"{F}\nRows\nSings\n{F}"])
def test_an_assistants_words_round_a_list_are_reported_and_left_out(opening, closing, listed):
    bundle = read(f"{opening}\n\n{listed}\n\n{closing}")
    assert (texts(bundle), len(bundle.skipped)) == (["Rows", "Sings"], 2)


@pytest.mark.parametrize(
    "lines",
    [
        ["Favourite subjects: history, memory, art", "Pets: cat, dog, eel", "Likes: tea, jam, pie"],
        ["Studies history, memory, art", "Has a cat, a dog, an eel"],
        ["Writes about art, content, tags, dates, food", "Rows"],
        ["Sure-footed on ice", "Let me know before you deploy"],
    ],
)
def test_lines_that_resemble_a_table_or_chat_stay_memories(lines):
    assert texts(read("\n".join(lines))) == lines


def test_nesting_that_the_parser_would_drop_is_refused():
    with pytest.raises(Invalid, match="nested more than"):
        read("".join(f"{'  ' * depth}- a\n" for depth in range(60)) + "- Last")


OPENINGS = ["", "- ", "  - ", "1. ", "    ", "> ", "## ", "# ", "| a | ", "\n", "---\n", f"{F}\n"]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(st.sampled_from(OPENINGS), st.sampled_from(["", ".", ":"])), min_size=1))
def test_no_line_is_lost_without_a_report(lines):
    source = "\n".join(f"{start}Word{n}x{end}" for n, (start, end) in enumerate(lines))
    bundle = read(f"## Notes\n{source}", "notes.md")
    titles = [n for n, (start, _) in enumerate(lines) if start == "# "]
    kept = " ".join(texts(bundle))
    assert bundle.skipped or all(f"Word{n}x" in kept for n in range(len(lines)) if n not in titles)
