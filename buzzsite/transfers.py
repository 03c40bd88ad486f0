"""Uploads and downloads, for REST and the pages alike."""

from collections.abc import Iterable

from django.core.files.uploadedfile import UploadedFile
from django.http import HttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from memories.access import Actor
from memories.actions.exporting import Selection
from memories.errors import Invalid
from memories.exchange import exporters
from memories.models import Agent
from sessions_app.actions.exporting.bundle import export_bundle


def uploaded(uploads: Iterable[UploadedFile]) -> dict[str, bytes]:
    files = {}
    for upload in uploads:
        if upload.name in files:
            raise Invalid("Two of the files have the same name.", field="file")
        files[upload.name or ""] = upload.read()
    return files


def download(actor: Actor, agent: Agent, selection: Selection, *, format: str) -> HttpResponse:
    if format not in exporters.FORMATS:
        known = ", ".join(exporters.FORMATS)
        raise Invalid(f"The format must be one of: {known}.", field="format")
    bundle = export_bundle(actor=actor, agent=agent, format=format, selection=selection)
    _, suffix, media_type = exporters.FORMATS[format]
    whose = selection.user_id[:60] or ("with end users" if any(bundle.people()) else "")
    name = slugify(f"{agent.name} {whose} {timezone.localdate()}") + suffix
    return HttpResponse(
        exporters.render(bundle, format),
        content_type=f"{media_type}; charset=utf-8",
        headers={
            "Content-Disposition": content_disposition_header(True, name),
            "Cache-Control": "no-store",
            "Buzzsite-Notice": " ".join([exporters.PLAINTEXT, *bundle.notes]),
        },
    )
