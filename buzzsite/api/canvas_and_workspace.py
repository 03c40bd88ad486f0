from datetime import datetime
from typing import Any
from uuid import UUID

from rest_framework.request import Request
from rest_framework.response import Response
from typing_extensions import TypedDict

from buzzsite.api.core import DocumentBody
from buzzsite.api.protocol.fields import Body, Text
from buzzsite.api.protocol.paging import SliceQuery, sliced
from buzzsite.api.protocol.resource import AgentResource, versioned
from buzzsite.api.protocol.schema import operation, page_of
from buzzsite.api.replies.notebooks import DocumentJSON, document_json
from memories.access import find_channel
from sessions_app.actions.canvas import write_canvas
from sessions_app.actions.workspace import delete_file, find_file, list_files, write_file
from sessions_app.models import WorkspaceFile


class FileEntryJSON(TypedDict):
    path: str
    version: int
    updated_at: datetime


class FileJSON(FileEntryJSON):
    text: str


class FileBody(Body):
    text = Text(help_text="Up to 1 MiB.")

    ignored = tuple(FileEntryJSON.__annotations__)


def _entry(file: WorkspaceFile) -> dict[str, Any]:
    return {"path": file.path, "version": file.version, "updated_at": file.updated_at}


class Canvas(AgentResource):
    @operation("get_canvas", reply=DocumentJSON)
    def retrieve(self, request: Request, id: UUID) -> Response:
        """Empty, at version 0, until it is first written."""
        return versioned(document_json(find_channel(self.notebook, id).canvas_versions.first()))

    @operation(
        "write_canvas",
        body=DocumentBody,
        reply=DocumentJSON,
        if_match=True,
        example={"text": "Decided: we launch on 3 March."},
    )
    def update(self, request: Request, id: UUID) -> Response:
        canvas = write_canvas(
            actor=self.actor,
            notebook=self.notebook,
            channel=find_channel(self.notebook, id),
            version=self.version,
            **self.body(DocumentBody),
        )
        return versioned(document_json(canvas))


class Workspace(AgentResource):
    @operation("list_files", query=SliceQuery, reply=page_of(FileEntryJSON))
    def list(self, request: Request) -> Response:
        return sliced(request, [_entry(file) for file in list_files(self.notebook)])

    @operation("get_file", reply=FileJSON)
    def retrieve(self, request: Request, path: str) -> Response:
        file = find_file(self.notebook, path)
        return versioned({**_entry(file), "text": file.text})

    @operation(
        "write_file",
        body=FileBody,
        reply=FileJSON,
        creates=True,
        if_match=True,
        example={"text": "- Draft the release notes"},
    )
    def update(self, request: Request, path: str) -> Response:
        text = self.body(FileBody)["text"]
        file, new = write_file(
            actor=self.actor, notebook=self.own_notebook, path=path, text=text, version=self.version
        )
        return versioned({**_entry(file), "text": text}, status=201 if new else 200)

    @operation("delete_file", if_match=True)
    def destroy(self, request: Request, path: str) -> Response:
        delete_file(actor=self.actor, notebook=self.notebook, path=path, version=self.version)
        return Response(status=204)
