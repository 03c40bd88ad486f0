"""Answers a turn again without one of its memories, and changes nothing.

No tools are offered: they could write, or fetch the memory again.
"""

from dataclasses import dataclass

from memories.access import Actor, check_notebook
from memories.errors import Conflict, NotFound
from memories.models import Memory
from sessions_app.context.again import conversation_without
from sessions_app.context.layers import Given, read_layers
from sessions_app.llm.client import has_model, stream
from sessions_app.models import Trace


@dataclass(frozen=True)
class SecondAnswer:
    text: str
    without: Given
    messages_left_out: int


def can_answer_again(trace: Trace) -> bool:
    """A turn that tells of something forgotten is never shown to a model again."""
    return bool(has_model() and trace.session and trace.turn and not trace.turn.withheld)


def answer_without(*, actor: Actor, trace: Trace, memory: Memory) -> SecondAnswer:
    notebook, session, turn = trace.notebook, trace.session, trace.turn
    check_notebook(actor, notebook)
    if not has_model():
        raise Conflict("Answering again needs a language model, and this server has none.")
    if not (session and turn and can_answer_again(trace)):
        raise Conflict("The message that it answered is no longer there to be answered.")
    layers = read_layers(trace)
    if not (dropped := next((given for given in layers.given if given.memory == memory), None)):
        raise NotFound("memory")

    messages, left_out = conversation_without(dropped, layers, session, turn)
    *_, completion = stream(notebook.agent, messages=messages)
    if not completion.text:
        completion.check()
    return SecondAnswer(completion.text, dropped, messages_left_out=left_out)
