"""The MCP reference memory server's knowledge graph, as sentences that stand alone."""

from collections.abc import Iterator
from typing import Any

from memories.exchange.fields.rows import Row, add_rows
from memories.exchange.fields.unused import note_unused_fields
from memories.exchange.files.json_text import place_of
from memories.exchange.records import Bundle, Hints

USED = ("type", "name", "entity_type", "observations", "from", "to", "relation_type")


def is_node(item: Any) -> bool:
    return isinstance(item, dict) and item.get("type") in ("entity", "relation")


def read(document: Any, bundle: Bundle, hints: Hints) -> None:
    nodes = _nodes(document)
    note_unused_fields(bundle, nodes, USED)
    add_rows(bundle, _rows(nodes, bundle), hints)


def _nodes(document: Any) -> list[Any]:
    if isinstance(document, list):
        return document
    # What the server's `read_graph` tool returns.
    parts = [document.get(name) for name in ("entities", "relations")]
    return [node for part in parts if isinstance(part, list) for node in part] or [document]


def _rows(nodes: list[Any], bundle: Bundle) -> Iterator[Row]:
    for number, node in enumerate(nodes, 1):
        place = place_of(node, number)
        match node:
            case {"name": ""} | {"from": ""} | {"to": ""}:
                bundle.skip(place, "It does not name its entity.")
            case {"from": str(source), "relationType": str(relation), "to": str(target)}:
                yield Row(place, {"text": f"{source} {relation.replace('_', ' ')} {target}"})
            case {"name": str(name), "observations": [_, *_] as observations}:
                for seen in observations:
                    text = f"{name}: {seen}" if isinstance(seen, str) and seen.strip() else None
                    yield Row(place, {"text": text, "topics": [node.get("entityType")]})
            case {"name": str(name), "entityType": str(kind)} if not node.get("observations"):
                yield Row(place, {"text": f"{name}: {kind}", "topics": [kind]})
            case {"entities": [], "relations": []}:
                pass
            case _:
                bundle.skip(place, "It is neither a whole entity nor a whole relation.")
