from django.http import HttpRequest
from rest_framework.authentication import BaseAuthentication
from rest_framework.request import Request

from memories.actions.rate_limit import count_request
from memories.actions.tokens import find_token
from memories.errors import Refusal
from memories.models import Owner, Token


def bearer_secret(authorization: str) -> str:
    scheme, _, secret = authorization.strip().partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else ""


def admit(request: HttpRequest) -> Token:
    """The request's token, with this request counted against its rate limit."""
    secret = bearer_secret(request.META.get("HTTP_AUTHORIZATION", ""))
    if not secret:
        message = "Send a token in the header Authorization: Bearer TOKEN."
        raise Refusal(message, code="unauthorized", status=401)
    if (token := find_token(secret)) is None:
        raise Refusal("This token is unknown or revoked.", code="unauthorized", status=401)
    count_request(token)
    return token


class BearerAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[Owner, Token]:
        token = admit(request)
        return token.owner, token

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"
