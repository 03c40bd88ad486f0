"""What core and canvases share: a text in numbered versions, of which the latest are kept."""

from typing import Any, TypeVar

from django.db.models import Model, QuerySet

from memories.errors import Invalid
from memories.limits import check_text, check_version

D = TypeVar("D", bound=Model)

KEPT_VERSIONS = 50


def check_document(text: str, *, limit: int, allow_empty: bool) -> None:
    check_text(text, field="text", limit=limit, blank=True)
    # A broken pipeline writes nothing far more often than a person means to.
    if not text.strip() and not allow_empty:
        raise Invalid("Text must not be empty. To empty it, set allow_empty.", field="text")


def add_version(versions: QuerySet[D], draft: D, *, text: str, version: int | None) -> D:
    """Save `draft` as the next version, unless the text is unchanged. Hold the parent's lock."""
    latest: Any = versions.first()
    number = latest.version if latest else 0
    check_version(number, version)
    if latest and latest.text == text:
        return latest
    new: Any = draft
    new.version, new.text = number + 1, text
    new.save()
    versions.filter(version__lte=new.version - KEPT_VERSIONS).delete()
    return new
