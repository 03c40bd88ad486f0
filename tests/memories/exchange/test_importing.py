import pytest
from django.apps import apps
from django.utils import timezone

from memories.access import OPERATOR, Actor, Reach
from memories.actions.cap import archive
from memories.actions.channels import open_channel
from memories.actions.core import write_core
from memories.actions.housekeeping import housekeep
from memories.actions.remember import remember
from memories.actions.revise import revise
from memories.errors import NotFound
from memories.models import Reason, Via
from memories.recall.search import search
from tests.memories.exchange.moving import bring, held, stored
from tests.memories.exchange.reading import utc

TABLE = "text,user_id,channel,key\nRows,,,\nSings,ana,choir,\nPaints,ben,,hobby\n"
TOKEN = "ghp_" + "a1B2" * 9


def row_counts():
    return {model: model._default_manager.count() for model in apps.get_models()}


def snapshot(core):
    entries = [{"slug": "core", "body": core}]
    return {"format": "buzz-agent-snapshot", "version": 1, "memory": {"entries": entries}}


def test_importing_again_adds_nothing(agent):
    assert bring(agent, TABLE).totals["added"] == 3
    before = row_counts()
    assert bring(agent, TABLE).totals == {"added": 0, "known": 3, "revised": 0, "restored": 0}
    assert row_counts() == before


def test_a_dry_run_reports_the_same_and_changes_nothing(agent):
    before = row_counts()
    rehearsal = bring(agent, TABLE, dry_run=True)
    assert row_counts() == before
    assert rehearsal.notebooks == bring(agent, TABLE).notebooks


def test_a_failure_halfway_leaves_nothing_behind(agent):
    def interrupt(done, total):
        if done == 2:
            raise KeyboardInterrupt

    before = row_counts()
    with pytest.raises(KeyboardInterrupt):
        bring(agent, TABLE, progress=interrupt)
    assert row_counts() == before


def test_old_memories_keep_their_dates_and_count_as_just_used(agent):
    started = timezone.now()
    bring(agent, "[2021-05-06] - Grew up in Leeds")
    housekeep()
    [memory] = stored(agent, state="active")
    assert memory.created_at == memory.observed_at == utc(2021, 5, 6)
    assert memory.last_used_at >= started


def test_imported_memories_are_found_before_they_are_embedded(agent, notebook):
    remember(actor=OPERATOR, notebook=notebook, text="Owns a kayak")
    assert search(Reach(notebook), "kayak", limit=1)
    bring(agent, "Keeps bees on the roof")
    notebook.refresh_from_db()
    assert search(Reach(notebook), "bees", limit=1)[0].memory.text == "Keeps bees on the roof"


def test_case_and_spacing_make_no_new_memory_but_another_scope_or_key_does(agent, notebook):
    remember(actor=OPERATOR, notebook=notebook, text="Ships on Friday", key="a")
    report = bring(
        agent, "text,key,channel\nSHIPS  on friday,,\nShips on Friday,b,\nShips on Friday,,ops\n"
    )
    assert report.totals["known"] == 1
    assert [(outcome, entry.key) for outcome, entry in report.sample] == [
        ("added", "b"),
        ("added", ""),
    ]


def test_a_list_keeps_its_order(api):
    lines = [f"Note {number}" for number in range(20)]
    bring(api.agent, "\n".join(lines))
    assert api.texts() == lines


def test_a_known_text_is_restored_from_the_archive(agent, notebook):
    remember(actor=OPERATOR, notebook=notebook, text="Owns a kayak")
    archive(OPERATOR, notebook.memories.all(), Reason.STALE)
    assert bring(agent, "Owns a kayak").totals["restored"] == 1
    assert [memory.state for memory in stored(agent)] == ["active"]


def test_a_known_key_is_revised_and_keeps_its_filing(agent, notebook):
    remember(actor=OPERATOR, notebook=notebook, text="At 09:15", key="standup", pinned=True)
    assert bring(agent, "text,key\nAt 10:30,standup\n").totals["revised"] == 1
    [memory] = stored(agent)
    assert (memory.text, memory.pinned) == ("At 10:30", True)
    assert [revision.text for revision in memory.revisions.all()] == ["At 09:15"]


def test_an_old_file_does_not_undo_a_correction(agent):
    old = "text,key\nAt 09:15,standup\n"
    bring(agent, old)
    revise(actor=OPERATOR, memory=stored(agent)[0], text="At 10:30")
    [skipped] = bring(agent, old).skipped
    assert "earlier version" in skipped.reason
    assert held(agent) == {"": {"At 10:30"}}


@pytest.mark.parametrize("dates", [("", ""), ("2025-02-01", "2025-01-01")])
def test_a_key_used_twice_in_one_file_settles_at_the_first_import(agent, dates):
    table = "text,key,date\nOne,k,{}\nTwo,k,{}\n".format(*dates)
    for _ in range(2):
        bring(agent, table)
        [memory] = stored(agent)
        assert (memory.text, memory.version) == (("One", 1) if dates[0] else ("Two", 2))


def test_what_may_not_be_stored_is_skipped_with_its_line_and_reason(agent):
    report = bring(agent, f"Fine\nThe token is {TOKEN}\nA \0 inside\n{'x' * 70_000}\n").as_json()
    reasons = {skipped["line"]: skipped["reason"] for skipped in report["skipped"]}
    assert "credential" in reasons[2]
    assert "NUL" in reasons[3]
    assert "64 KiB" in reasons[4]
    assert TOKEN not in str(report)
    assert held(agent) == {"": {"Fine"}}


def test_a_credential_in_metadata_is_dropped_and_the_memory_kept(agent):
    bring(agent, [{"memory": "Uses GitHub", "metadata": {"input": f"Use {TOKEN}", "lang": "en"}}])
    assert stored(agent)[0].metadata == {"lang": "en"}


def test_a_memory_of_a_channel_that_the_agent_left_never_turns_global(agent, notebook):
    channel, _ = open_channel(actor=OPERATOR, notebook=notebook, name="board")
    channel.agents.clear()
    [skipped] = bring(agent, "text,channel\nLayoffs in May,board\n").skipped
    assert "does not belong" in skipped.reason
    assert not held(agent)


def test_an_imported_core_keeps_the_one_before_it_restorable(agent, notebook):
    write_core(actor=OPERATOR, notebook=notebook, text="Mine")
    for _ in range(2):
        bring(agent, snapshot("Theirs"))
    assert [core.text for core in notebook.core_versions.all()] == ["Theirs", "Mine"]


@pytest.mark.parametrize(
    ("choices", "expected"),
    [
        ({}, {"": {"Rows"}, "ana": {"Sings"}, "ben": {"Paints"}}),
        ({"user_id": "ana"}, {"ana": {"Sings"}}),
        ({"one_notebook": True}, {"": {"Rows", "Sings", "Paints"}}),
    ],
)
def test_peoples_memories_are_mixed_only_when_that_is_asked_for(agent, choices, expected):
    bring(agent, TABLE, **choices)
    assert held(agent) == expected


def test_a_token_of_one_end_user_reaches_no_other_notebook(agent):
    with pytest.raises(NotFound):
        bring(agent, TABLE, actor=Actor(Via.API, agent.owner, agent, "ana"), user_id="ben")
    assert not held(agent)


@pytest.mark.parametrize(
    "source", ['[{"text": "Rows", "metadata": {"a": 1e999}}]', 'text,metadata\nRows,"{""a"": NaN}"']
)
def test_a_number_that_json_cannot_hold_is_kept_as_null(agent, source):
    bring(agent, source)
    assert stored(agent)[0].metadata == {"a": None}
