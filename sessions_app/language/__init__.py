"""Reading what people and tools say, with no language model, no database and no Django."""

from .candidate import Candidate as Candidate
from .candidate import Turn as Turn
from .commands.command import Command as Command
from .commands.parsing import parse_command as parse_command
from .commands.parsing import parse_commands as parse_commands
from .commands.parsing import split_commands as split_commands
from .dates import resolve_dates as resolve_dates
from .gates import states_nothing as states_nothing
from .orders import reads_like_orders as reads_like_orders
from .quoting import own_words as own_words
from .revisions import restates as restates
from .second_person import to_second_person as to_second_person
from .statements import read_statements as read_statements
from .tool_results import read_tool_result as read_tool_result
