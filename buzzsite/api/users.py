from collections.abc import Sequence
from datetime import datetime

from rest_framework.request import Request
from rest_framework.response import Response
from typing_extensions import TypedDict

from buzzsite.api.protocol.paging import PageQuery, page
from buzzsite.api.protocol.resource import AgentResource
from buzzsite.api.protocol.schema import operation, page_of
from memories.actions.notebooks import erase_user, peek_notebook
from memories.models import Notebook


class EndUserJSON(TypedDict):
    user_id: str
    created_at: datetime


def _render(notebooks: Sequence[Notebook]) -> list[EndUserJSON]:
    return [{"user_id": book.user_id, "created_at": book.created_at} for book in notebooks]


class EndUsers(AgentResource):
    @operation("list_end_users", query=PageQuery, reply=page_of(EndUserJSON))
    def list(self, request: Request) -> Response:
        notebooks = self.agent.notebooks.exclude(account__user_id="").select_related("account")
        if self.actor.user_id:
            notebooks = notebooks.filter(account__user_id=self.actor.user_id)
        return page(request, notebooks, _render)

    @operation("erase_end_user")
    def destroy(self, request: Request, end_user: str) -> Response:
        """Erases their notebook, channels, sessions and keys, and their words in shared rooms.

        It also succeeds for somebody who is unknown or already erased.
        """
        notebook = peek_notebook(actor=self.actor, agent=self.agent, user_id=end_user)
        if not notebook._state.adding:
            erase_user(actor=self.actor, notebook=notebook)
        return Response(status=204)
