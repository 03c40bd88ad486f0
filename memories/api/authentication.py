from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from memories.actions.rate_limit import count_request
from memories.actions.tokens import find_token
from memories.models import Owner, Token


def bearer_secret(authorization: str) -> str:
    scheme, _, secret = authorization.strip().partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else ""


class BearerAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[Owner, Token]:
        secret = bearer_secret(request.META.get("HTTP_AUTHORIZATION", ""))
        if not secret:
            raise AuthenticationFailed("Send a token in the header Authorization: Bearer TOKEN.")
        if (token := find_token(secret)) is None:
            raise AuthenticationFailed("This token is unknown or revoked.")
        count_request(token)
        return token.owner, token

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"
