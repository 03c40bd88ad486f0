"""What do you remember about staging?"""

from memories.models import Memory
from memories.recall.search import search
from sessions_app.actions.commands.request import Outcome, Request, bullets, quote
from sessions_app.language import Command
from sessions_app.language.targets import fit

MOST_LISTED = 25


def list_memories(request: Request, command: Command) -> Outcome | None:
    showable, topic = request.showable, command.target
    latest = showable.memories().order_by("-pinned", "-updated_at")
    found = search(showable, topic, limit=MOST_LISTED) if topic else []
    if not command.certain:
        # "What do you know about Rust?" asks about memory only if a memory names Rust.
        if not (memories := [match.memory for match in found if fit(topic, match.memory.text)]):
            return None
    elif topic:
        memories = [match.memory for match in found if match.relevant]
        # A topic as wide as "my setup" matches no one memory well, yet means them all.
        if topic.casefold().startswith(("my ", "our ")):
            memories += [match.memory for match in found if not match.relevant]
            memories += [memory for memory in latest[:MOST_LISTED] if memory not in memories]
    else:
        memories = list(latest[: MOST_LISTED + 1])
    if not memories:
        about = " about that" if topic else ""
        here = " that I can share here" if showable.narrow else ""
        return Outcome("list", f"I have nothing saved{about}{here}.")
    more = "\nThere is more on the Knowledge page." if len(memories) > MOST_LISTED else ""
    memories = memories[:MOST_LISTED]
    listed = bullets([_line(memory) for memory in memories])
    return Outcome("list", f"Here's what I remember:\n{listed}{more}", memories)


def _line(memory: Memory) -> str:
    return quote(memory.text) + (" (Probably outdated.)" if memory.outdated_by_id else "")
