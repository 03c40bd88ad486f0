"""What do you remember about staging?"""

from memories.access import Reach
from memories.models import Memory
from memories.recall.search import search
from memories.text.rarity import zipf
from memories.text.values import RARE_WORD
from sessions_app.actions.commands.finding import MOST_REREAD
from sessions_app.actions.commands.request import Outcome, Request, bullets, quote
from sessions_app.language.commands.command import Command
from sessions_app.language.commands.grammar import Said
from sessions_app.language.targets import PEOPLE, fit, named_by, wanted_by

MOST_LISTED = 25


def list_memories(request: Request, command: Command) -> Outcome | None:
    showable, topic = request.showable, command.target
    memories = _about(showable, topic) if topic else _latest(showable, MOST_LISTED + 1)
    if not command.certain:
        # "What do you know about Rust?" asks about memory only if a memory names Rust.
        memories = [memory for memory in memories if fit(topic, memory.text)]
        if not memories:
            return None
    if not memories:
        about = " about that" if topic else ""
        here = " that I can share here" if showable.narrow else ""
        return Outcome("list", f"I have nothing saved{about}{here}.")
    more = "\nThere is more on the Knowledge page." if len(memories) > MOST_LISTED else ""
    memories = memories[:MOST_LISTED]
    listed = bullets([_line(memory) for memory in memories])
    return Outcome("list", f"Here's what I remember:\n{listed}{more}", memories)


def _about(reach: Reach, topic: str) -> list[Memory]:
    found, latest = search(reach, topic, limit=MOST_LISTED), _latest(reach, MOST_REREAD)
    known = list(dict.fromkeys([*(match.memory for match in found), *latest]))
    wanted = wanted_by(topic)
    naming = [memory for memory in known if wanted and wanted <= named_by(memory.text)]
    if _is_particular(topic, naming):
        return naming or [memory for memory in known if wanted & named_by(memory.text)]
    relevant = [match.memory for match in found if match.relevant]
    # A topic as wide as "my setup" matches no one memory well, yet means them all.
    said = Said.of(topic)
    is_wide = not naming and said.opens("my|our") and not said.has("<particular>")
    return list(dict.fromkeys([*relevant, *(known if is_wide else naming)]))


def _is_particular(topic: str, naming: list[Memory]) -> bool:
    """Whether a memory must name it. To a search by meaning, one name is much like another."""
    # Typed in lower case, a name shows by its capital in a memory, or else by being rare.
    is_name = topic[:1].isupper() or any(topic.title() in memory.text for memory in naming)
    is_rare = not naming and topic.isalpha() and zipf(topic.lower(), "en") < RARE_WORD
    is_own = naming and Said.of(topic).equals("my <particular>")
    return is_name or is_rare or bool(is_own or wanted_by(topic) & PEOPLE)


def _latest(reach: Reach, most: int) -> list[Memory]:
    return list(reach.memories().order_by("-pinned", "-updated_at")[:most])


def _line(memory: Memory) -> str:
    return quote(memory.text) + (" (Probably outdated.)" if memory.outdated_by_id else "")
