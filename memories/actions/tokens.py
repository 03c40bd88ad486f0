"""Issues, checks and revokes bearer tokens."""

import secrets
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from memories.access import Actor, check_owner
from memories.actions.activity import log
from memories.errors import Conflict, Invalid, NotFound
from memories.limits import check_name
from memories.models import Agent, Owner, Token, Verb, Via
from memories.prepared import prepared

PREFIX = "bz_"


@transaction.atomic
def issue_token(
    *,
    actor: Actor,
    owner: Owner,
    agent: Agent | None = None,
    user_id: str = "",
    label: str = "",
    once: UUID | None = None,
) -> tuple[Token, str]:
    """Return the record and the secret, which cannot be seen again.

    A form sends `once`, which becomes the token's id, so that reloading its page makes no second.
    """
    check_owner(actor, owner.pk, what="owner")
    check_name(user_id, field="user_id", blank=True)
    check_name(label, field="label", blank=True)
    if agent and (agent.owner_id != owner.pk or agent.retired_at):
        raise NotFound("agent", field="agent")
    if user_id and not agent:
        raise Invalid("Only an agent's token can be bound to an end user.", field="user_id")
    secret = PREFIX + secrets.token_urlsafe(32)
    token, created = Token.objects.get_or_create(
        pk=once or uuid4(),
        defaults={
            "owner": owner,
            "agent": agent,
            "user_id": user_id,
            "label": label,
            "digest": Token.digest_of(secret),
            "hint": secret[: len(PREFIX) + 4],
        },
    )
    if not created:
        raise Conflict(
            "This form has made its token already, and the secret cannot be shown again. "
            "If you did not copy it, revoke that token and make another."
        )
    log(actor, Verb.ISSUED_TOKEN, agent=agent, owner_id=owner.pk, subject=token.pk)
    return token, secret


@transaction.atomic
def revoke_token(*, actor: Actor, token: Token) -> None:
    check_owner(actor, token.owner_id, what="token")
    if Token.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=timezone.now()):
        log(actor, Verb.REVOKED_TOKEN, agent=token.agent, owner_id=token.owner_id, subject=token.pk)


def find_token(secret: str) -> Token | None:
    """Read afresh for each request, so that revoking works at once in every process."""
    token = next(iter(_tokens(Token.digest_of(secret))), None)
    if token is None or token.revoked_at or not token.owner.is_active:
        return None
    if token.agent:
        token.agent.owner = token.owner
    return token


@prepared
def _tokens(digest: str) -> QuerySet[Token]:
    return Token.objects.select_related("owner", "agent").filter(digest=digest)


def actor_of(token: Token, via: Via = Via.API) -> Actor:
    return Actor(via, token.owner, token.agent, token.user_id)
