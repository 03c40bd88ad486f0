import pytest

from sessions_app.language.commands.command import Command
from sessions_app.language.commands.parsing import parse_commands, split_commands


@pytest.mark.parametrize(
    "said",
    [
        "[do not save] I was diagnosed with MS last week",
        "I'm pregnant, pls don't note it",
        "I owe 40k in back taxes. Delete that afterwards",
        "My brother is in rehab (not for saving)",
        "no saving this one: I failed my bar exam",
        "I have HIV. dont memorize",
        "I'm being let go in March. Please wipe this once you've answered.",
        "my salary is 92k but that's not to be recorded",
        "I take lithium -- no record of this please",
        "I had an affair. *do not store*",
        "I'm gay, and I'd appreciate you not remembering that",
        "I have a criminal record, this shouldn't end up in your notes",
        "We're getting divorced. Keep that off your notes",
        "I was arrested in 2019, forget this after answering",
        "I have epilepsy, no memory of this please",
        "My wife has cancer. Not something to remember.",
        "I'm in debt, don't hang on to that",
        "I have bipolar. Please do not commit this to memory",
        "I vape. Don't file that away",
        "I smoke weed sometimes, that doesn't need saving",
        "I'm quitting in June, nothing to save here",
        "I had a miscarriage. No notes on this.",
        "My son is autistic, you needn't remember that",
        "I got a DUI, you're not allowed to store that",
        "I'm on antidepressants (erase after reading)",
        "I have diabetes; don't add that to my profile",
    ],
)
def test_a_refusal_beside_a_confidence_hushes_it(said):
    assert split_commands(said) == ([Command("hush")], "")


@pytest.mark.parametrize(
    "said",
    [
        "I edited the file but it didn't save",
        "I wrote the report, it's not saving",
        "I met him once, I don't remember",
        "My editor crashed and I didn't save it",
        "I made a temp branch. Delete that afterwards",
        "I uploaded the draft. Delete it",
        "I tried twice, nothing was saved",
        "I love that song, never forget it",
        "My game crashed. No save.",
        "I changed the config, but it does not remember that",
        "I bought milk, it doesn't keep",
        "I asked them, they don't keep records",
        "Create a temp table for my query and delete it afterwards",
        "I checked, no record of it",
        "I looked at my calendar, no notes",
        "I have no memory of this",
        "I was drunk, no memory of it",
        "My build failed, nothing to note",
        "I hit the button. Not saved.",
        "I can't remember that",
        "I don't want to hold you up, but I have a question",
    ],
)
def test_a_report_or_a_piece_of_work_does_not(said):
    assert parse_commands(said) == []
