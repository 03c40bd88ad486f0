from datetime import UTC, datetime

from hypothesis import given, settings
from hypothesis import strategies as st

from sessions_app.learning import reading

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
    for found in reading.read_statements(f"I love {text}", said_at=datetime.now(UTC)):
        assert found.evidence in f"I love {text}"


@quick
@given(texts)
def test_no_statement_supersedes_itself(text):
    assert not reading.supersedes(text, text)


@quick
@given(texts, texts)
def test_any_update_gives_some_text(old, rest):
    command = reading.parse_command(f"Update my city to Lyon {rest}")
    if command and command.action == "update":
        assert reading.apply_update(old, command)
        assert reading.choose_target(command.target, [old]) in ([], [0])


@quick
@given(trees)
def test_tool_results_never_give_preferences_or_instructions(tree):
    for found in reading.read_tool_result("chat_list_channels", repr(tree)):
        assert found.kind in ("fact", "mapping")
        assert found.evidence in repr(tree)


@quick
@given(texts)
def test_any_text_is_one_of_the_commands_or_none(text):
    command = reading.parse_command(text)
    assert not command or command.action in ("remember", "list", "update", "forget", "forget_all")
