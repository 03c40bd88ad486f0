from datetime import UTC, datetime

from hypothesis import given, settings
from hypothesis import strategies as st

from sessions_app.language.commands.answers import read_answer
from sessions_app.language.commands.facts import facts, items
from sessions_app.language.commands.parsing import parse_commands
from sessions_app.language.revisions import compare
from sessions_app.language.statements import read_statements
from sessions_app.language.targets import Fit, fit
from sessions_app.language.tool_results import read_tool_result
from sessions_app.language.updates import apply_update

PIECES = (
    "I|my|we|is|at|to|not|live in|prefer|over|moved to|remember|forget|update|that|from now on|"
    "for this channel|next Monday|10:30|a.example.com|Lyon|İ|ß|我|and|now|it's|"
    "\"|'|’|```|>|:|,|.|?|—|\n"
)
texts = st.lists(st.sampled_from(PIECES.split("|")) | st.text(max_size=3), max_size=12).map(
    " ".join
)
trees = st.recursive(
    st.none() | st.integers() | texts,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["id", "name", "channels", "next", "url", ""]), inner)
    ),
    max_leaves=8,
)
quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)


@quick
@given(texts)
def test_evidence_is_always_in_the_message(text):
    for found in read_statements(f"I love {text}", said_at=datetime.now(UTC)):
        assert found.evidence in f"I love {text}"


@quick
@given(texts)
def test_no_statement_replaces_itself(text):
    assert not compare(text, text)


@quick
@given(texts, texts)
def test_any_update_gives_some_text(old, rest):
    for command in parse_commands(f"Update my city to Lyon {rest}")[:1]:
        if command.action == "update":
            assert apply_update(old, command)
            assert fit(command.target, old) in list(Fit)


@quick
@given(trees)
def test_tool_results_never_give_preferences_or_instructions(tree):
    for found in read_tool_result("chat_list_channels", repr(tree)):
        assert found.kind in ("fact", "mapping")
        assert found.evidence in repr(tree)


@quick
@given(texts)
def test_a_command_holds_only_words_that_were_said(text):
    for opening in ("", "Remember that ", "Forget ", "Update "):
        for command in parse_commands(opening + text):
            assert set(command.target) <= set(f"{opening}{text} .")


@quick
@given(texts)
def test_any_text_has_parts_and_picks_only_what_was_offered(text):
    assert all(map(items, facts(text)))
    assert read_answer(text, ["I live in Lyon"]) in (None, True, False, [0], [])
