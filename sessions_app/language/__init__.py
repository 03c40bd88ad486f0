"""Reading what people and tools say, with no language model, no database and no Django."""

from .candidate import Candidate, Turn
from .commands.command import Command
from .commands.parsing import parse_command, parse_commands, split_commands
from .dates import resolve_dates
from .gates import states_nothing
from .orders import reads_like_orders
from .quoting import own_words
from .revisions import restates
from .second_person import to_second_person
from .statements import read_statements
from .tool_results import read_tool_result

__all__ = [
    "Candidate",
    "Command",
    "Turn",
    "own_words",
    "parse_command",
    "parse_commands",
    "read_statements",
    "read_tool_result",
    "reads_like_orders",
    "resolve_dates",
    "restates",
    "split_commands",
    "states_nothing",
    "to_second_person",
]
