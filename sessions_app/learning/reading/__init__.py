"""Reading what people and tools say, with no language model, no database and no Django."""

from .candidate import Candidate
from .commands import Command, parse_command
from .orders import reads_like_orders
from .quoting import own_words
from .revisions import restates, supersedes
from .second_person import to_second_person
from .statements import read_statements
from .targets import choose_target
from .tool_results import read_tool_result
from .updates import apply_update

__all__ = [
    "Candidate",
    "Command",
    "apply_update",
    "choose_target",
    "own_words",
    "parse_command",
    "read_statements",
    "read_tool_result",
    "reads_like_orders",
    "restates",
    "supersedes",
    "to_second_person",
]
