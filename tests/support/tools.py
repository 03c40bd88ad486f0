"""An agent's tools, called as its model would call them."""

from memories.access import agent_actor
from memories.models import Via
from sessions_app.access import latest_turn, reach_of
from sessions_app.models import Session
from sessions_app.tools import Binding, call_tool


def bind(chat):
    notebook, session = chat.api.notebook, Session.objects.get(pk=chat.id)
    turn = latest_turn(session)
    reach = reach_of(notebook, session.channel, turn)
    return Binding(agent_actor(notebook, Via.TOOL), reach, session, turn)


def use(chat, name, **arguments):
    result = call_tool(bind(chat), name, arguments)
    assert not result.failed, result.text
    return result.text
