"""Guards /mcp. The protocol keeps no state here, so every request shows its token."""

from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest
from django.http.request import split_domain_port, validate_host

from buzzsite.callers.caller import Caller, authenticate, identify
from buzzsite.refusals import as_refusal, headers_of
from buzzsite.serving.event_loop import head_of, in_thread, send_json
from buzzsite.serving.lazy_apps import OnFirstUse
from memories.errors import NotFound, Refusal
from memories.models import Via

# JSON-RPC's code for a failure that the server defines. `data` says which.
REFUSED = -32000

# The SDK takes a second and 50 MB, which only a caller with a token can make the server spend.
protocol = OnFirstUse("buzzsite.mcp.server.application")


async def application(scope: Any, receive: Any, send: Any) -> None:
    try:
        caller = await in_thread(_admit, head_of(scope))
    except Exception as error:
        refusal = as_refusal(error)
        body = {"jsonrpc": "2.0", "id": None, "error": rpc_error(refusal)}
        await send_json(send, refusal.status, body, headers_of(refusal))
    else:
        await protocol({**scope, "caller": caller}, receive, send)


def rpc_error(refusal: Refusal) -> dict[str, Any]:
    data = {"code": refusal.code, "field": refusal.field}
    return {"code": REFUSED, "message": refusal.message, "data": data}


def _admit(request: HttpRequest) -> Caller:
    if request.path not in ("/mcp", "/mcp/"):
        raise NotFound("route")
    if (origin := request.headers.get("Origin")) and not _is_ours(origin):
        message = "This origin is not in BUZZSITE_ALLOWED_HOSTS."
        raise Refusal(message, field="Origin", code="origin_not_allowed", status=403)
    return identify(request, authenticate(request, Via.TOOL))


def _is_ours(origin: str) -> bool:
    try:
        host, _ = split_domain_port(urlsplit(origin).netloc)
    except ValueError:
        return False
    return validate_host(host, settings.ALLOWED_HOSTS)
