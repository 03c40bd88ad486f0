"""retellings.txt has forgotten texts, with what must go (-) and stay (+). It is model-labelled.

A line is the person's, unless it begins with A: (the agent or a tool) or T: (a teammate).
"""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memories.text.clauses import Voice
from memories.text.fingerprint import fingerprints
from memories.text.retelling import Retellings, Told

CASES = (Path(__file__).parent / "retellings.txt").read_text(encoding="utf-8")
VOICES = {"A: ": Voice.TO_PERSON, "T: ": Voice.OTHER}


def cases():
    for block in CASES.strip().split("\n\n"):
        forgotten, *lines = block.split("\n")
        for line in lines:
            yield forgotten, line[2:], line[0] == "-"


def told(forgotten, text):
    voice = VOICES.get(text[:3], Voice.PERSON)
    return Retellings(fingerprints(forgotten)).told(text[3:] if text[:3] in VOICES else text, voice)


@pytest.mark.parametrize(("forgotten", "text", "goes"), list(cases()))
def test_a_text_goes_only_if_it_gives_the_fact_away(forgotten, text, goes):
    assert bool(told(forgotten, text)) == goes


@pytest.mark.parametrize("forgotten", sorted({case[0] for case in cases()}))
def test_a_statement_is_found_in_json_and_at_the_end_of_a_long_line(forgotten):
    assert told(forgotten, "A: " + json.dumps({"results": ["Other", forgotten]})) >= Told.STATED
    assert told(forgotten, "lorem ipsum " * 300 + f". {forgotten}") >= Told.STATED


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.text(), st.lists(st.sampled_from(CASES.split()), max_size=12).map(" ".join))
def test_any_text_can_be_compared_with_any_other(noise, words):
    for forgotten in (noise, words):
        assert told(forgotten, f"{noise} {words}") in Told
        assert not told(forgotten, "")
