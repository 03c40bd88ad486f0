"""Some constants are copies, since their module may not import the original's."""

import pytest

from buzzsite.client import fitting
from buzzsite.mcp.tools import context
from memories import limits
from sessions_app.learning.queue import OWN_TOOLS, reads_memory
from sessions_app.tools import TOOLS


def test_learning_knows_every_tool_of_ours_and_no_other():
    names = {tool.name for tool in (context, *TOOLS)}
    assert [name for name in names if not reads_memory(name)] == []
    assert OWN_TOOLS - names == set()


@pytest.mark.parametrize("name", ["MESSAGE_BYTES", "MESSAGES_PER_CALL", "UNSTORABLE"])
def test_the_client_has_the_servers_limits(name):
    assert getattr(fitting, name) == getattr(limits, name)


def test_the_clients_batch_fits_in_a_request():
    assert limits.MESSAGE_BYTES < fitting.BATCH_BYTES < limits.REQUEST_BYTES
