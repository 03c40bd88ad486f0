"""All that happens before the model is called: the turn is stored, and its context is added."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from datetime import datetime

from django.http import HttpRequest
from django.utils import timezone

from buzzsite.callers.caller import Caller, authenticate, identify
from buzzsite.callers.channels import chat_id, named_channel, resends
from buzzsite.callers.naming import HEADERS
from buzzsite.completions.request import JSON, Request
from memories.embedding.vectors import Query, embed_query
from memories.errors import Invalid, Unavailable
from memories.models import Notebook, Via
from memories.text.json import parse_json
from sessions_app.actions.contexts import Context, build_context
from sessions_app.actions.handles import find_handles
from sessions_app.chat.turn import Turn, begin_turn
from sessions_app.chat.v1.chains import Chain
from sessions_app.chat.v1.intake import Intake, take_in
from sessions_app.context.conversation import earlier_runs, open_run
from sessions_app.context.material import Brought
from sessions_app.language.commands.answers import may_answer
from sessions_app.language.commands.parsing import parse_commands
from sessions_app.llm.client import has_model, model_name
from sessions_app.recall.passages import recalls_history

DEFAULT_MODEL = "default"
TASK_HEADER = "X-Buzzsite-Task"

# The embedder runs outside the GIL, so it can work on the turn while that is being stored.
_embedding = ThreadPoolExecutor(thread_name_prefix="embedding")


@dataclass(frozen=True)
class Prepared:
    request: Request
    # For the model server.
    body: JSON
    arrived_at: datetime
    # None when there is nothing to file a reply under.
    turn: Turn | None = None
    # For the client.
    headers: dict[str, str] = field(default_factory=dict)
    # A memory command's reply.
    outcome: str = ""
    # The position of the first message that the model server will keep with its answer.
    since: int = 0


def prepare(form: type[Request], head: HttpRequest, body: bytes) -> Prepared:
    actor, arrived_at = authenticate(head, Via.API), timezone.now()
    fields = parse_json(body)
    caller = identify(head, actor, fields)
    request = form(fields, lambda ids: find_handles(caller.notebook(writing=False), ids))
    model = {"model": _model(caller, request)}
    if request.is_job or head.headers.get(TASK_HEADER, "").strip():
        if not has_model():
            raise no_model()
        return Prepared(request, request.body | model, arrived_at)
    is_named = bool(caller.channel or caller.thread or request.previous)
    caller = caller if is_named else replace(caller, thread=chat_id(head, fields))
    if not (has_model() or _may_be_command(caller, request)):
        raise no_model()
    asked, searches = (
        request.asked,
        caller.agent.enable_user_memories or recalls_history(caller.agent),
    )
    embedding = _embedding.submit(embed_query, asked.content) if asked and searches else None
    notebook, chain = caller.notebook(), Chain(request.previous) if request.previous else None
    intake = _take_in(caller, notebook, request, chain, resends=not is_named and resends(head))
    if not (has_model() or intake.outcome):
        raise no_model()
    if chain and not intake.turn:
        raise Invalid(
            "Send a user message, or the results of that response's calls.", field="input"
        )

    goes_on = chain if chain and intake.turn and chain.may_go_on(notebook, intake.turn) else None
    history = goes_on.texts() if goes_on else set() if chain else _resent(request)
    brought = Brought(history, intake.outcome, request.tools)
    embedded = embedding.result() if embedding else None
    turn, context = _begin(caller, notebook, intake, brought, embedded)
    replayed = None
    if turn and not history:
        replayed = earlier_runs(context.prompt, context.reach, turn.message)
        replayed += [] if asked else open_run(context.reach, turn.message)
    return Prepared(
        request,
        request.with_context(context.prompt, replayed) | model,
        arrived_at,
        turn,
        _headers(intake, context),
        intake.outcome,
        since=goes_on.handle.since if goes_on else turn.message.position if turn else 0,
    )


def _may_be_command(caller: Caller, request: Request) -> bool:
    """Or the answer to a command's question, which a new chat cannot hold."""
    text = request.asked.content if request.asked else ""
    goes_on = caller.channel or caller.thread or request.previous or len(request.exchanges) > 1
    return bool(text and (parse_commands(text) or (goes_on and may_answer(text))))


def _model(caller: Caller, request: Request) -> str:
    model = request.body.get("model") or DEFAULT_MODEL
    return model_name(caller.agent) if model == DEFAULT_MODEL else model


def no_model() -> Unavailable:
    message = (
        "This server has no language model, so it answers only memory commands. "
        "Its operator can set BUZZSITE_MODEL_BASE_URL."
    )
    return Unavailable(message, code="no_model")


def _take_in(
    caller: Caller, notebook: Notebook, request: Request, chain: Chain | None, *, resends: bool
) -> Intake:
    try:
        return take_in(
            actor=caller.actor,
            notebook=notebook,
            channel=named_channel(caller, notebook) if caller.channel else None,
            exchanges=request.exchanges,
            speaker=caller.speaker,
            thread=caller.thread,
            after=chain.turn if chain else None,
            resends=resends,
        )
    except Invalid as refusal:
        if (refusal.field or "").endswith(".speaker"):
            refusal.field = HEADERS["speaker"]
        raise


def _resent(request: Request) -> set[str]:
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
    context = build_context(
        actor=caller.actor, notebook=notebook, session=intake.session, brought=brought
    )
    return None, context


def _headers(intake: Intake, context: Context) -> dict[str, str]:
    named = {
        "X-Buzzsite-Trace": context.trace and context.trace.pk,
        "X-Buzzsite-Session": intake.session.pk,
        HEADERS["channel"]: intake.session.channel_id,
        HEADERS["thread"]: intake.thread,
        HEADERS["message"]: intake.turn and intake.turn.pk,
    }
    return {name: str(value) for name, value in named.items() if value}
