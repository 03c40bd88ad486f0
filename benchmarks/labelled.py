"""What the reader's benchmarks and its training share: labelled text, and the default embedder."""

import json
import re
from pathlib import Path

from memories.embedding import model_files
from memories.embedding.embedder import Embedder

DATA = Path(__file__).with_name("data")
MODEL = "Xenova/all-MiniLM-L6-v2"
# In a labelled message, [this] lasts and {this} has ended.
MARK = re.compile(r"\[(.*?)\]|\{(.*?)\}")
CHATTER = (
    "Hey, hope your day is going well! {preference} {question}",
    "{question} By the way, {preference} Thanks a lot!",
    "ok, I'm back. Sorry about that. {preference} Anyway, {question}",
    "Quick one before I head out.\n{question}\nFor context, {preference}",
)

Message = tuple[str, str]  # What is said, and the part of it that should be learned.


def labelled(name: str) -> list[str]:
    lines = (DATA / f"{name}.txt").read_text("utf-8").splitlines()
    return [line.replace("\\n", "\n") for line in lines if line and not line.startswith("# ")]


def sections(name: str) -> dict[str, list[list[str]]]:
    """The rows under each [heading], cut at " || "."""
    found: dict[str, list[list[str]]] = {}
    for line in labelled(name):
        if re.fullmatch(r"\[[^\[\]]+\]", line):
            rows = found.setdefault(line.strip("[]"), [])
        else:
            rows.append(line.split(" || "))
    return found


def preferences(path: Path, *, held_out: bool, chatty: bool = False) -> list[Message]:
    """PrefEval's explicit preferences. Every fifth is for development."""
    rows = json.loads(path.read_text("utf-8"))
    messages = []
    for index, row in enumerate(r for at, r in enumerate(rows) if bool(at % 5) == held_out):
        # Some rows are wrapped in quotation marks, which nobody types round their own words.
        preference = row["preference"].strip().strip('"')
        frame = CHATTER[index % len(CHATTER)] if chatty else "{preference}"
        messages.append((frame.format(preference=preference, question=row["question"]), preference))
    return messages


def default_embedder() -> Embedder:
    if model_files.find(MODEL) is None:
        model_files.download(MODEL, progress=True)
    files = model_files.find(MODEL)
    if files is None:
        raise SystemExit(f"Could not download {MODEL}.")
    return Embedder(files)
