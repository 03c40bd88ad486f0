"""Import and export over REST. Neither takes a URL: only the operator's command reaches a store."""

from django.core.exceptions import TooManyFieldsSent, TooManyFilesSent
from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiExample, extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from buzzsite.api.protocol.fields import optional
from buzzsite.api.protocol.resource import AgentResource
from buzzsite.api.protocol.schema import operation, takes_query
from buzzsite.transfers import download, uploaded
from memories.actions.exporting import Selection
from memories.actions.importing.memories import Choices
from memories.errors import Invalid, TooLarge
from memories.exchange.exporters import FORMATS
from memories.exchange.fields.dates import ORDERS
from memories.exchange.files.folders import check_size
from memories.exchange.importers import TEXT_FORMATS, read_files
from memories.exchange.records import Hints
from memories.exchange.report import ImportReportJSON
from sessions_app.actions.importing.bundle import import_bundle

NAME_OF_MEDIA_TYPE = {"text/csv": "body.csv", "text/tab-separated-values": "body.tsv"}
UPLOAD = {
    "type": "object",
    "properties": {"file": {"type": "string", "format": "binary"}},
    "required": ["file"],
}
PASTED_LIST = "## Preferences\n- Keep answers short.\n\n## Work\n- I run the billing service.\n"


class ImportQuery(serializers.Serializer):
    dry_run = optional(serializers.BooleanField, "Report, and change nothing.")
    raise_cap = optional(serializers.BooleanField, "Needs the owner token of an admin.")
    learn = optional(serializers.BooleanField, "Learn from its chats, into the review queue.")
    one_notebook = optional(serializers.BooleanField, "Ignore the user ids in the source.")
    format = optional(serializers.ChoiceField, "If detection is wrong.", choices=TEXT_FORMATS)
    encoding = optional(serializers.CharField, "Of a text file, such as cp1251.", max_length=40)
    date_order = optional(serializers.ChoiceField, "How to read 03/04/2025.", choices=ORDERS)


class ExportQuery(serializers.Serializer):
    format = serializers.ChoiceField(list(FORMATS), default="json")


class Exchange(AgentResource):
    parser_classes = [MultiPartParser]

    @extend_schema(
        request={
            "application/octet-stream": OpenApiTypes.BINARY,
            "multipart/form-data": UPLOAD,
            "text/plain": OpenApiTypes.STR,
        },
        examples=[
            OpenApiExample("A list", PASTED_LIST, media_type="text/plain", request_only=True)
        ],
    )
    @operation("import_memories", query=ImportQuery, reply=ImportReportJSON)
    def create(self, request: Request) -> Response:
        """The body is the file itself, or a form with a `file`. Sending it again adds nothing."""
        asked = self.query(ImportQuery)
        hints = Hints(*(asked.pop(name, "") for name in ("format", "encoding", "date_order")))
        choices = Choices(user_id=self.notebook.user_id, **asked)
        bundle = read_files(_files(request), hints)
        report = import_bundle(actor=self.actor, agent=self.agent, bundle=bundle, choices=choices)
        return Response(report.as_json())

    @extend_schema(
        operation_id="export_memories",
        summary="Export memories",
        parameters=[ExportQuery],
        responses={
            (200, "application/json"): OpenApiTypes.OBJECT,
            (200, "text/csv"): OpenApiTypes.STR,
            (200, "text/markdown"): OpenApiTypes.STR,
        },
    )
    @takes_query(ExportQuery)
    def retrieve(self, request: Request) -> HttpResponse:
        """In plaintext. With no `user_id`, an owner's token gets all the agent's notebooks."""
        format = self.query(ExportQuery)["format"]
        selection = Selection(user_id=self.notebook.user_id)
        return download(self.actor, self.agent, selection, format=format)


def _files(request: Request) -> dict[str, bytes]:
    length = request.META.get("CONTENT_LENGTH") or ""
    check_size(int(length) if length.isdecimal() else 0)
    media_type = request.content_type.partition(";")[0].strip().lower()
    if media_type != MultiPartParser.media_type:
        return {NAME_OF_MEDIA_TYPE.get(media_type, ""): request.body}
    try:
        fields = set(request.data)
    except (TooManyFieldsSent, TooManyFilesSent):
        raise TooLarge("The form has too many parts. Send the files as one ZIP.") from None
    # Like any field of a body, an option that was ignored here could misfile a whole import.
    if unknown := fields - {"file"}:
        raise Invalid("Options go in the query string.", field=min(unknown)[:100])
    if not (uploads := request.FILES.getlist("file")):
        raise Invalid("Attach the file to import.", field="file")
    return uploaded(uploads)
