"""Reading what people and tools say, with no language model, no database and no Django."""

from .candidate import Candidate
from .commands import Command, parse_command, split_commands
from .dates import resolve_dates
from .gates import states_nothing
from .orders import reads_like_orders
from .quoting import own_words
from .revisions import restates, supersedes
from .second_person import to_second_person
from .statements import read_changes, read_statements
from .targets import choose_target, is_offhand
from .tool_results import read_tool_result
from .updates import apply_update, is_about

__all__ = [
    "Candidate",
    "Command",
    "apply_update",
    "choose_target",
    "is_about",
    "is_offhand",
    "own_words",
    "parse_command",
    "read_changes",
    "read_statements",
    "read_tool_result",
    "reads_like_orders",
    "resolve_dates",
    "restates",
    "split_commands",
    "states_nothing",
    "supersedes",
    "to_second_person",
]
