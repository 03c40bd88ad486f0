"""All that happens before the model is called: the turn is stored, and its context is added."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

from django.http import HttpRequest

from buzzsite.callers.caller import Caller, authenticate, identify
from buzzsite.callers.channels import chat_id, named_channel
from buzzsite.callers.naming import HEADERS
from buzzsite.completions.request import ChatRequest, read_request
from memories.embedding.vectors import Query, embed_query
from memories.errors import Invalid, Unavailable
from memories.models import Notebook, Via
from memories.text.json import parse_json
from sessions_app.actions.traces import Context, build_context
from sessions_app.chat.intake import Intake, take_in
from sessions_app.chat.turn import Turn, begin_turn
from sessions_app.context.conversation import after_system, earlier_runs, open_run, with_system
from sessions_app.context.material import Brought
from sessions_app.context.wire import WireMessage
from sessions_app.language import parse_command
from sessions_app.language.commands.answers import may_answer
from sessions_app.llm.client import has_model, model_name
from sessions_app.recall.passages import recalls_history

DEFAULT_MODEL = "default"
TASK_HEADER = "X-Buzzsite-Task"

# The embedder runs outside the GIL, so it can work on the turn while that is being stored.
_embedding = ThreadPoolExecutor(thread_name_prefix="embedding")


@dataclass(frozen=True)
class Prepared:
    # None when there is nothing to file a reply under.
    turn: Turn | None
    # For the model server.
    body: dict[str, Any]
    # For the client.
    headers: dict[str, str]
    # A memory command's reply.
    outcome: str


def prepare(head: HttpRequest, body: bytes) -> Prepared:
    actor = authenticate(head, Via.API)
    fields = parse_json(body)
    request = read_request(fields)
    caller = identify(head, actor, fields)
    if request.is_job or head.headers.get(TASK_HEADER, "").strip():
        if not has_model():
            raise no_model()
        return Prepared(None, _for_model(caller, request, request.messages), {}, "")
    if not (caller.channel or caller.thread):
        caller = replace(caller, thread=chat_id(head, fields))
    asked = request.exchanges[-1].asked if request.exchanges else None
    if not has_model() and not (asked and _may_be_command(asked.content, caller, request)):
        raise no_model()
    searches = caller.agent.enable_user_memories or recalls_history(caller.agent)
    embedding = _embedding.submit(embed_query, asked.content) if asked and searches else None
    notebook = caller.notebook()
    intake = _take_in(caller, notebook, request)
    if not has_model() and not intake.outcome:
        raise no_model()

    brought = Brought(_history(request), intake.outcome)
    turn, context = _begin(caller, notebook, intake, brought, embedding and embedding.result())
    messages = request.messages
    if turn and not brought.history:
        ours = earlier_runs(context.prompt, context.reach, turn.message)
        ours += [] if asked else open_run(context.reach, turn.message)
        messages = after_system(messages, ours, keep_rest=bool(asked))
    upstream = _for_model(caller, request, with_system(messages, context.prompt.system))
    return Prepared(turn, upstream, _headers(intake, context), intake.outcome)


def _may_be_command(text: str, caller: Caller, request: ChatRequest) -> bool:
    """Or the answer to a command's question, which a new chat cannot hold."""
    goes_on = caller.channel or caller.thread or len(request.exchanges) > 1
    return bool(parse_command(text) or (goes_on and may_answer(text)))


def _for_model(caller: Caller, request: ChatRequest, messages: list[WireMessage]) -> dict[str, Any]:
    model = request.parameters.get("model") or DEFAULT_MODEL
    model = model_name(caller.agent) if model == DEFAULT_MODEL else model
    return request.parameters | {"model": model, "messages": messages}


def no_model() -> Unavailable:
    message = (
        "This server has no language model, so it answers only memory commands. "
        "Its operator can set BUZZSITE_MODEL_BASE_URL."
    )
    return Unavailable(message, code="no_model")


def _take_in(caller: Caller, notebook: Notebook, request: ChatRequest) -> Intake:
    try:
        return take_in(
            actor=caller.actor,
            notebook=notebook,
            channel=named_channel(caller, notebook) if caller.channel else None,
            exchanges=request.exchanges,
            speaker=caller.speaker,
            thread=caller.thread,
        )
    except Invalid as refusal:
        if (refusal.field or "").endswith(".speaker"):
            refusal.field = HEADERS["speaker"]
        raise


def _history(request: ChatRequest) -> set[str]:
    if len(request.exchanges) < 2:
        return set()
    drafts = (draft for each in request.exchanges for draft in (each.asked, *each.replies))
    return {draft.content for draft in drafts if draft}


def _begin(
    caller: Caller, notebook: Notebook, intake: Intake, brought: Brought, embedded: Query | None
) -> tuple[Turn | None, Context]:
    if intake.turn:
        turn = begin_turn(
            actor=caller.actor,
            notebook=notebook,
            session=intake.session,
            message=intake.turn,
            brought=brought,
            record=False,
            embedded=embedded,
        )
        return turn, turn.context
    if caller.speaker not in ("", notebook.person):
        # With no turn to go by, a quiet room's context would be the person's own.
        raise Invalid("Another speaker's request needs a user message.", field="messages")
    return None, build_context(actor=caller.actor, notebook=notebook, session=intake.session)


def _headers(intake: Intake, context: Context) -> dict[str, str]:
    named = {
        "X-Buzzsite-Trace": context.trace and context.trace.pk,
        "X-Buzzsite-Session": intake.session.pk,
        HEADERS["channel"]: intake.session.channel_id,
        HEADERS["thread"]: intake.thread,
        HEADERS["message"]: intake.turn and intake.turn.pk,
    }
    return {name: str(value) for name, value in named.items() if value}
