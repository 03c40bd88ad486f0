"""Streams the answers to a turn as one JSON object a line, each with `kind` and `text`.

Beside an answer's own `Event`s: `agent` names a further agent that speaks, `drawn` has all that it
has said so far as HTML, and `done` or `failed` comes last.
"""

import json
import logging
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing

from django.db import OperationalError

from buzzsite.pages.chat.markdown import MOST_CHARS, render_markdown
from memories.errors import Refusal, Unavailable
from memories.models import Notebook
from sessions_app.chat.answer import answer
from sessions_app.llm.failures import ModelFailure
from sessions_app.models import Message, Session

logger = logging.getLogger(__name__)

Events = Generator[tuple[str, str], None, None]

# Each drawing reads the whole text again, so a long one is drawn less often.
PAUSE_SECONDS, PAUSE_PER_CHAR = 0.08, 2e-5


def answers(places: Sequence[tuple[Notebook, Session]], message: Message) -> Events:
    """The answer has begun by the time it can fail, so a failure is its last event."""
    try:
        for notebook, session in places:
            if notebook.agent_id != message.agent_id:
                yield "agent", notebook.agent.name
            with closing(answer(notebook, session, message)) as events:
                yield from ((event.kind, event.text) for event in events)
    except ModelFailure as failure:
        logger.warning("A chat turn went unanswered: %s.", failure.code)
        yield "failed", str(failure)
    except Refusal as refusal:
        yield "failed", refusal.message
    except OperationalError as error:
        yield "failed", Unavailable.because_of(error).message
    else:
        yield "done", ""


def lines(events: Events, *, has_left: Callable[[], bool]) -> Iterator[str]:
    said, drawn, due = "", "", 0.0
    with closing(events):
        for kind, text in events:
            if has_left():
                return
            if text or kind != "more":
                yield _line(kind, text)
            if kind == "more":
                said += text
            elif kind in ("anew", "agent"):
                said, drawn = text if kind == "anew" else "", ""
            if said != drawn and len(drawn) < MOST_CHARS and time.monotonic() >= due:
                yield _line("drawn", render_markdown(said))
                drawn, due = said, time.monotonic() + PAUSE_SECONDS + PAUSE_PER_CHAR * len(said)


def _line(kind: str, text: str) -> str:
    return json.dumps({"kind": kind, "text": text}) + "\n"
