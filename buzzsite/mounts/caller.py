"""Who is calling, which the token decides, and where they mean, which the application does."""

from dataclasses import dataclass
from uuid import UUID

from django.core.exceptions import DisallowedHost, TooManyFieldsSent
from django.db.models import Q
from django.http import HttpRequest

from memories.access import Actor, channels_of
from memories.actions.channels import open_channel
from memories.actions.notebooks import open_notebook, peek_notebook
from memories.actions.rate_limit import count_request
from memories.actions.tokens import actor_of, find_token
from memories.api.authentication import bearer_secret
from memories.api.resource import agent_for, user_id_for
from memories.errors import Invalid, NotFound, Refusal
from memories.limits import NAME_CHARS, THREAD_CHARS, check_name
from memories.models import Agent, Channel, Notebook, Via

# Each is also a query parameter, for clients that cannot set headers.
HEADERS = {
    "agent": "X-Buzzsite-Agent",
    "user_id": "X-Buzzsite-User",
    "channel": "X-Buzzsite-Channel",
    "thread": "X-Buzzsite-Thread",
    "speaker": "X-Buzzsite-Speaker",
    "message": "X-Buzzsite-Message",
}


@dataclass(frozen=True)
class Caller:
    actor: Actor
    agent: Agent
    user_id: str
    channel: str
    thread: str
    speaker: str
    message: str

    def notebook(self, *, writing: bool = True) -> Notebook:
        get = open_notebook if writing else peek_notebook
        return get(actor=self.actor, agent=self.agent, user_id=self.user_id)


def authenticate(request: HttpRequest, via: Via) -> Actor:
    try:
        request.get_host()
    except DisallowedHost:
        message = "This host name is not in BUZZSITE_ALLOWED_HOSTS."
        raise Invalid(message, field="Host", code="host_not_allowed") from None
    secret = bearer_secret(request.headers.get("Authorization", ""))
    if not secret:
        message = "Send a token in the header Authorization: Bearer TOKEN."
        raise Refusal(message, code="unauthorized", status=401)
    if (token := find_token(secret)) is None:
        raise Refusal("This token is unknown or revoked.", code="unauthorized", status=401)
    count_request(token)
    return actor_of(token, via)


def identify(request: HttpRequest, actor: Actor, *, user_id: str | None = None) -> Caller:
    """`user_id` is the end user whom the body names, if it names one."""
    agent = agent_for(actor, _option(request, "agent"))
    user_id = user_id_for(actor, agent, _option(request, "user_id", in_body=user_id))
    if actor.user_id not in ("", user_id):
        raise NotFound("notebook")
    return Caller(
        # Even with an owner's token it is the agent that acts here, so what it reads is used.
        actor=Actor(actor.via, actor.owner, agent, actor.user_id),
        agent=agent,
        user_id=user_id,
        channel=_option(request, "channel") or "",
        thread=_option(request, "thread") or "",
        speaker=_option(request, "speaker") or "",
        message=_option(request, "message") or "",
    )


def named_channel(caller: Caller, notebook: Notebook) -> Channel:
    """By id or by name. A new name makes a channel, but a wrong id is a mistake."""
    channels = channels_of(notebook).select_related("account")
    pk = _as_id(caller.channel)
    if pk and (channel := channels.filter(pk=pk).first()):
        return channel
    # A room of another owner's has only its id here, so that names cannot collide.
    ours = Q(account=notebook.account_id) | Q(shared=True, account__owner=caller.agent.owner_id)
    named = channels.filter(ours, name=caller.channel)
    if channel := named.order_by("shared", "created_at").first():
        return channel
    if pk:
        raise NotFound("channel", field="channel")
    return open_channel(actor=caller.actor, notebook=notebook, name=caller.channel)[0]


def _option(request: HttpRequest, name: str, *, in_body: str | None = None) -> str | None:
    header = request.headers.get(HEADERS[name])
    if header is not None:
        # Bytes that are not UTF-8 become lone surrogates, which the check below refuses.
        header = header.encode("latin-1").decode(errors="surrogateescape")
    try:
        given = {header, in_body, *request.GET.getlist(name)} - {None}
    except TooManyFieldsSent:
        raise Invalid("The query string has too many parameters.") from None
    if len(given) > 1:
        raise Invalid(f"The request names more than one {name}.", field=name)
    for value in given:
        check_name(str(value), field=name, limit=THREAD_CHARS if name == "thread" else NAME_CHARS)
    return next(iter(given), None)


def _as_id(text: str) -> UUID | None:
    try:
        return UUID(text)
    except ValueError:
        return None
