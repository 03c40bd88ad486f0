"""Other tools' JSON: nothing is dropped unreported, and nothing that has ended is active."""

import json

import pytest

from memories.errors import Invalid
from tests.memories.exchange.reading import read, skipped_lines, texts, utc

LETTA = {
    "agents": [{"name": "sam", "system": "Be good.", "block_ids": ["b0", "b1", "b2"]}],
    "blocks": [
        {"id": "b0", "label": "human", "value": "First name: Ada\nAge: ?\nRows", "limit": 5000},
        {"id": "b1", "label": "persona", "value": "\nI am Sam.\nI am curious.\n"},
        {"id": "b2", "label": "refund_policy", "value": "- 30 days"},
    ],
    "tools": [{"name": "search"}],
}


def test_mem0s_ids_are_kept_its_expired_records_archived_and_the_rest_reported():
    records = [
        {
            "memory": "Has a cold.",
            "expiration_date": "2025-01-01",
            "agent_id": "nurse",
            "hash": "f",
        },
        {"memory": "Rows.", "expiration_date": "2190-01-01", "run_id": "7", "score": None},
    ]
    bundle = read({"results": records, "relations": [{"source": "ada"}]})
    assert [(e.state, e.metadata) for e in bundle.entries] == [
        ("archived", {"agent_id": "nurse", "expiration_date": "2025-01-01"}),
        ("active", {"run_id": "7", "expiration_date": "2190-01-01"}),
    ]
    assert bundle.notes[0] == "These fields were not imported: hash, relations."
    assert "no user" in bundle.notes[1]


def test_a_second_list_or_text_is_named_and_a_deletion_is_not_a_memory():
    records = [{"text": "Rows", "content": "Sings"}, {"memory": "Smokes", "event": "DELETE"}]
    bundle = read({"results": records, "memories": ["Paints"]})
    assert (texts(bundle), len(bundle.skipped)) == (["Rows"], 1)
    assert [note.partition(": ")[2] for note in bundle.notes] == ["event, memories.", "content."]


def test_openmemorys_categories_become_topics():
    export = {
        "categories": [{"id": "c1", "name": "health"}, {"id": "c2", "name": "food"}],
        "memories": [{"content": "No kiwi", "state": "active", "category_ids": ["c2", "c1"]}],
    }
    assert read(export).entries[0].topics == ("food", "health")


@pytest.mark.parametrize("name", ["", "mem0-export-shop-2025-05-01.md"])
def test_mem0s_markdown_export_gives_each_memory(name):
    record = (
        "---\nid: {0}\ncreated_at: 2025-01-0{0}\ntype: {1}\nfiles: \ncategories: a, b\n---\n{2}\n\n"
    )
    source = record.format(1, "decision", "Uses Redis.") + record.format(2, "", "Rows\n- daily")
    assert [(e.text, e.created_at, e.topics, e.metadata) for e in read(source, name).entries] == [
        ("Uses Redis.", utc(2025, 1, 1), ("a", "b"), {"type": "decision"}),
        ("Rows\n- daily", utc(2025, 1, 2), ("a", "b"), {}),
    ]
    assert skipped_lines(read(source[: source.rindex("files")], name)) == [10]


@pytest.mark.parametrize("name", ["", "sam.af"])
@pytest.mark.parametrize(
    "source",
    [
        LETTA,
        json.dumps(json.dumps(LETTA, indent=2)),
        {"core_memory": LETTA["blocks"], "tools": [1]},
    ],
    ids=["plain", "encoded twice", "early"],
)
def test_lettas_persona_becomes_core_and_its_other_blocks_memories(source, name):
    bundle = read(source, name)
    assert texts(bundle) == ["First name: Ada", "Rows", "refund policy: 30 days"]
    assert [core.text for core in bundle.cores] == ["I am Sam.\nI am curious."]
    assert "These fields were not imported: tools, limit." in bundle.notes


def test_letta_agents_that_know_different_people_are_not_mixed():
    agents = [{"name": name, "block_ids": [name]} for name in "xy"]
    blocks = [{"id": name, "label": "human", "value": f"Is {name}"} for name in "xy"]
    bundle = read({"agents": agents, "blocks": blocks})
    assert [(e.user_id, e.text) for e in bundle.entries] == [("x", "Is x"), ("y", "Is y")]


@pytest.mark.parametrize("wrap", [lambda kind, value: value, lambda kind, value: {kind: value}])
def test_librechats_records_keep_their_user_key_and_date(wrap):
    shared = {"userId": wrap("$oid", "u1"), "updated_at": wrap("$date", "2025-03-04T00:00:00Z")}
    records = [
        shared | {"key": "favourite_colour", "value": "teal", "tokenCount": 1},
        shared | {"key": "job", "value": "Works nights as a nurse."},
    ]
    for source in ({"memories": records}, "\n".join(map(json.dumps, records))):
        bundle = read(source)
        assert [(e.user_id, e.key, e.text, e.updated_at) for e in bundle.entries] == [
            ("u1", "favourite_colour", "favourite colour: teal", utc(2025, 3, 4)),
            ("u1", "job", "Works nights as a nurse.", utc(2025, 3, 4)),
        ]
        assert bundle.notes == ["These fields were not imported: tokenCount."]


def test_graphitis_facts_that_ended_are_archived():
    facts = [
        {
            "name": "LIVES_IN",
            "fact": "Ada lives in Cork",
            "valid_at": "2024-05-01",
            "episodes": [1],
        },
        {"fact": "Ada lives in Bonn", "invalid_at": "2024-05-01", "expired_at": None},
        {"fact": "Ada smokes", "expired_at": "2024-06-01"},
    ]
    bundle = read({"facts": facts})
    assert [(e.state, e.observed_at) for e in bundle.entries] == [
        ("active", utc(2024, 5, 1)),
        ("archived", None),
        ("archived", None),
    ]
    assert bundle.notes == ["These fields were not imported: episodes."]


@pytest.mark.parametrize(
    "source",
    [
        [{"type": "entity", "name": "Ada", "observations": ["Rows"], "mood": "calm"}],
        [{"conversations_memory": "Rows", "mood": "calm"}],
        [{"Text": "Rows", "mood": "calm"}],
        {"memory": "Rows", "mood": "calm"},
        {"facts": [{"fact": "Rows"}], "mood": "calm"},
    ],
)
def test_an_unused_field_is_named(source):
    assert read(source).notes == ["These fields were not imported: mood."]


@pytest.mark.parametrize(
    "source",
    [
        [
            {"sender": "human", "text": "Any tips?"},
            {"sender": "assistant", "text": "I have no oven."},
        ],
        [{"type": "human", "content": "Any tips?"}, {"type": "ai", "content": "I have no oven."}],
        "role,content\nuser,Any tips?\nassistant,I have no oven.\n",
        "Speaker;Text\nAda;Any tips?\nChatGPT;I have no oven.\n",
        "### USER\nAny tips?\n\n### ASSISTANT\nI have no oven.",
        "**User:** Any tips?\n\n**Claude:** I have no oven.",
        "You said:\nAny tips?\nChatGPT said:\nI have no oven.",
    ],
)
def test_a_conversation_never_becomes_memories(source):
    bundle = read(source)
    [chat] = bundle.conversations
    assert (bundle.entries, [turn.role for turn in chat.turns]) == ([], ["user", "assistant"])


def test_unknown_json_is_refused_with_its_fields_and_what_to_bring():
    with pytest.raises(Invalid, match=r"Its fields are sku, price\. Bring a list"):
        read([{"sku": "a", "price": 1}])
