"""Follows a memory's outdated mark to what has replaced it."""

from memories.models import Memory, Reason, State


def successors(memory: Memory) -> list[Memory]:
    """Oldest first. One that has expired, or that nobody has approved, replaces nothing."""
    chain = [memory]
    while (newer := chain[-1].outdated_by) and newer not in chain:
        newer.notebook = memory.notebook
        chain.append(newer)
    return [
        newer
        for newer in chain[1:]
        if not (newer.expired or newer.state == State.PENDING or newer.reason == Reason.WITHDRAWN)
    ]
