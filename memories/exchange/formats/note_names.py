"""What the name of a file of notes says about it, and which files of a folder are such."""

import posixpath
import re
from collections.abc import Collection
from pathlib import PurePosixPath

from memories.errors import Invalid

INDEX = "memory.md"
# Browsers save a second download as "CLAUDE (1).md", and Notepad adds ".txt".
_AS_SAVED = r"(?:\.local|\.override| ?\(\d+\)| copy)?\.md(?:\.txt)?"
RULES = re.compile(
    rf"(?:.*/)?(?:(?:claude|agents?|gemini|qwen|conventions|copilot-instructions){_AS_SAVED}"
    r"|[^/]+\.(?:mdc|instructions\.md)|\.(?:cursor|windsurf|cline)rules"
    r"|(?:\.\w+/rules|\.clinerules)/.+\.md)",
    re.IGNORECASE,
)
PERSONA = re.compile(rf"(?:.*/)?(?:soul|identity|persona){_AS_SAVED}", re.IGNORECASE)
NOTES = re.compile(rf"(?:.*/)?(?:memory|user|tools){_AS_SAVED}", re.IGNORECASE)
IN_MEMORY_FOLDER = re.compile(r"(?:.*/)?memor(?:y|ies)/.+\.md", re.IGNORECASE)
# These lie beside an agent's notes, and are about the software.
NOT_NOTES = re.compile(
    r"(?:.*/)?(?:(?:readme|changelog|license|contributing|bootstrap|heartbeat|skill)\.md|skills/.+)",
    re.IGNORECASE,
)


def is_rules(name: str) -> bool:
    return bool(RULES.fullmatch(name))


def is_persona(name: str) -> bool:
    return bool(PERSONA.fullmatch(name))


def is_known(name: str) -> bool:
    return is_rules(name) or is_persona(name) or bool(NOTES.fullmatch(name))


def governed_folder(path: PurePosixPath) -> str:
    """`api/CLAUDE.md` and `api/.cursor/rules/a.mdc` hold the rules for `api`."""
    folder = re.split(r"(?:^|/)(?:\.|rules(?:/|$))", str(path.parent))[0]
    return folder[:200]


def choose(names: Collection[str]) -> dict[str, str]:
    """The files to read, each with its name from the folder that holds them all."""
    indexes = [name for name in names if PurePosixPath(name).name.lower() == INDEX]
    if len(indexes) > 1:
        top = min(name.count("/") for name in indexes)
        indexes = [name for name in indexes if name.count("/") == top]
    if len(indexes) > 1:
        raise Invalid("There are several MEMORY.md folders here. Import one at a time.")
    home = indexes[0][: -len(INDEX)] if indexes else None
    notes = [name for name in names if name.lower().endswith(".md")]
    chosen = {name for name in names if is_known(name) or IN_MEMORY_FOLDER.fullmatch(name)}
    if home is not None:
        chosen.update(name for name in notes if name.startswith(home))
    elif not chosen and len(notes) > len(names) / 2:
        chosen.update(notes)
    ordered = sorted(name for name in chosen if not NOT_NOTES.fullmatch(name))
    root = _shared_folder(list(names))
    # A topic file's key is its path from the index, wherever the folder was put.
    return {
        name: name.removeprefix(home if home and name.startswith(home) else root)
        for name in ordered
    }


def _shared_folder(names: list[str]) -> str:
    shared = posixpath.commonpath([posixpath.dirname(name.lstrip("/")) for name in names] or [""])
    # ".cursor/rules" says what its files are, so it stays in their names.
    shared = re.split(r"(?:^|/)\.", shared)[0]
    return f"{shared}/" if shared else ""
