"""The bar that shows what a prompt's tokens were spent on."""

from dataclasses import dataclass
from typing import Any

# Whatever else a prompt holds is instructions, the agent's own or Buzzsite's.
LAYERS = {
    "memory": ("core", "standing_memories", "relevant_memories"),
    "passages": ("passages",),
    "session": ("summary", "task_note", "other_sessions", "outcome"),
    "channel": ("canvas", "history", "thread_start"),
}


@dataclass(frozen=True)
class Share:
    name: str
    tokens: int
    # In percent of the budget, as an SVG attribute takes them.
    start: str
    width: str


@dataclass(frozen=True)
class Spending:
    used: int
    budget: int
    shares: list[Share]


def spending(sections: dict[str, dict[str, Any]], *, used: int, budget: int) -> Spending:
    spent = {
        layer: sum(sections.get(name, {}).get("tokens", 0) for name in names)
        for layer, names in LAYERS.items()
    }
    shares, before, whole = [], 0, max(budget, used)
    for name, tokens in {"instructions": used - sum(spent.values()), **spent}.items():
        if tokens > 0:
            shares.append(Share(name, tokens, f"{before / whole:.2%}", f"{tokens / whole:.2%}"))
            before += tokens
    return Spending(used, budget, shares)
