from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from buzzsite.api.protocol.fields import Body, Text, optional
from buzzsite.api.protocol.paging import SliceQuery, sliced
from buzzsite.api.protocol.resource import AgentResource, idempotent, versioned
from buzzsite.api.protocol.schema import operation, page_of
from buzzsite.api.replies.notebooks import DocumentJSON, document_json
from memories.actions.core import restore_core, write_core


class DocumentBody(Body):
    text = Text(allow_blank=True)
    allow_empty = optional(serializers.BooleanField, "Without it, an empty text is refused.")

    ignored = tuple(DocumentJSON.__annotations__)


class VersionBody(Body):
    version = serializers.IntegerField(min_value=1)


class Core(AgentResource):
    @operation("get_core", reply=DocumentJSON)
    def retrieve(self, request: Request) -> Response:
        """Empty, at version 0, until it is first written."""
        return versioned(document_json(self.notebook.core_versions.first()))

    @operation(
        "write_core",
        body=DocumentBody,
        reply=DocumentJSON,
        if_match=True,
        example={"text": "I help the platform team with releases."},
    )
    def update(self, request: Request) -> Response:
        """Core reaches every turn of every session, other people's included."""
        fields = self.body(DocumentBody)
        core = write_core(
            actor=self.actor, notebook=self.own_notebook, version=self.version, **fields
        )
        return versioned(document_json(core))

    @operation("list_core_versions", query=SliceQuery, reply=page_of(DocumentJSON))
    def history(self, request: Request) -> Response:
        """The latest 50, oldest first."""
        return sliced(
            request, [document_json(core) for core in self.notebook.core_versions.reverse()]
        )

    @operation(
        "restore_core", body=VersionBody, reply=DocumentJSON, if_match=True, example={"version": 1}
    )
    @idempotent
    def restore(self, request: Request) -> Response:
        core = restore_core(
            actor=self.actor,
            notebook=self.notebook,
            to_version=self.body(VersionBody)["version"],
            version=self.version,
        )
        return versioned(document_json(core))
