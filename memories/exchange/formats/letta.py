"""Letta's agent file (`.af`). The persona becomes core, and the other blocks become memories."""

from collections.abc import Iterator
from typing import Any

from memories.exchange.fields.rows import Row, add_rows
from memories.exchange.fields.unused import note_unused_fields
from memories.exchange.files.decoding import unix_lines
from memories.exchange.files.json_text import place_of
from memories.exchange.formats import lists
from memories.exchange.records import Bundle, Core, Hints, Version
from memories.text.json import as_objects

# Early files are one agent, with its blocks under `core_memory`.
BLOCKS = ("blocks", "core_memory", "memory_blocks")
USED = (*BLOCKS, "agents", "block_ids", "id", "label", "value")
# Letta opens a new `human` block with such a line.
STARTER = ("this is what i know so far about the user", "this is my section of core memory")


def is_agent_file(document: Any) -> bool:
    if not isinstance(document, dict):
        return False
    return {"agents", "blocks"} <= document.keys() or isinstance(document.get("core_memory"), list)


def read(document: Any, bundle: Bundle, hints: Hints) -> None:
    agents = as_objects(document.get("agents"))
    parts = (document, *agents)
    blocks = [block for part in parts for name in BLOCKS for block in as_objects(part.get(name))]
    bundle.notes.append(
        "Only memory blocks are imported: not the system prompt, messages, tools or files. "
        "An agent file holds no archival memory."
    )
    note_unused_fields(bundle, [document, *blocks], USED)
    several = sum(block.get("label") == "human" for block in blocks) > 1
    if several:
        bundle.notes.append("The agents know different people; each went to its own notebook.")
    users = _first_agents(agents) if several else {}
    rows: list[Row] = []
    personas: dict[str, list[str]] = {}
    for block in blocks:
        label, value = str(block.get("label") or ""), block.get("value")
        user_id = users.get(str(block.get("id")), "")
        if not isinstance(value, str) or not value.strip():
            bundle.skip(place_of(block), f"The block {label[:60]} is empty.")
        elif label.rpartition("/")[2] == "persona":
            personas.setdefault(user_id, []).append(value.strip())
        else:
            rows += _rows(label, value, user_id, bundle)
    for user_id, texts in personas.items():
        bundle.cores.append(Core((Version(1, "\n\n".join(texts)),), user_id))
    add_rows(bundle, rows, hints)


def _rows(label: str, value: str, user_id: str, bundle: Bundle) -> Iterator[Row]:
    name = label[:60].replace("_", " ").replace("/", " ")
    setting = lists.Setting(is_document=True, heading=name)
    within = f"block {label[:60]}"
    for place, fields in lists.rows(unix_lines(value), bundle, within=within, setting=setting):
        if fields["text"].lower().startswith(STARTER):
            bundle.skip(place, "It is Letta's starting text.")
        else:
            yield Row(place, {**fields, "user_id": user_id, "metadata": {"block": label}})


def _first_agents(agents: list[dict[str, Any]]) -> dict[str, str]:
    """By a block's id, the name of the first agent that has it."""
    return {
        str(block_id): str(agent.get("name") or agent.get("id"))
        for agent in reversed(agents)
        if isinstance(ids := agent.get("block_ids"), list)
        for block_id in ids
    }
