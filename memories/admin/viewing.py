"""A read-only admin for any record, which decides who sees its text.

The risk is staff reading an owner's text unseen. So a list shows only the viewer's own, and a
record's page decides to show the text and logs the reading by the same test.
"""

import json
from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import Any, cast
from uuid import UUID

from django.contrib import admin
from django.db.models import BinaryField, Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html_join
from django.utils.text import Truncator, capfirst

from memories.access import Actor
from memories.actions.activity import log
from memories.admin.filters import AgentFilter, WhoseFilter
from memories.admin.refusing import RefusingAdmin
from memories.errors import Unreadable
from memories.models import Owner, Verb, Via

EXCERPT_CHARS = 80


def actor_of(request: HttpRequest) -> Actor:
    return Actor(Via.ADMIN, cast(Owner, request.user))


def column(path: str, title: str) -> Callable[[Model], Any]:
    """A sortable column for a related record's field."""

    @admin.display(description=title, ordering=path)
    def show(row: Model) -> Any:
        return attrgetter(path.replace("__", "."))(row) or None

    show.__name__ = path
    return show


class RecordAdmin(RefusingAdmin):
    # The lookup that leads to the record's owner.
    owner_path = ""
    # The attributes that hold the owner's text. Lists show the start of the first.
    texts: tuple[str, ...] = ()
    # What the columns, and the keys that open `texts`, need beside the owner.
    related: tuple[str, ...] = ()

    list_per_page = 50

    def owner_of(self, row: Any) -> Owner:
        return attrgetter(self.owner_path.replace("__", "."))(row)

    def may_reach(self, request: HttpRequest, row: Model) -> bool:
        return actor_of(request).acts_for(self.owner_of(row).pk)

    def excerpt_of(self, request: HttpRequest, row: Model) -> str:
        if self.owner_of(row) != request.user:
            return "(private)"
        return Truncator(_open(row, self.texts[0])[: 2 * EXCERPT_CHARS]).chars(EXCERPT_CHARS)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        rows = super().get_queryset(request)
        return rows.select_related(self.owner_path, *self.related) if self.owner_path else rows

    def get_list_display(self, request: HttpRequest) -> Any:
        @admin.display(description=self.texts[0] if self.texts else "")
        def excerpt(row: Model) -> str:
            return self.excerpt_of(request, row)

        @admin.display(description="owner", ordering=f"{self.owner_path}__username")
        def owner(row: Model) -> Owner:
            return self.owner_of(row)

        first, *rest = self.list_display
        return [first, *[excerpt] * bool(self.texts), *[owner] * bool(self.owner_path), *rest]

    def get_list_filter(self, request: HttpRequest) -> Any:
        by_owner = [WhoseFilter] if self.owner_path else []
        by_agent = [AgentFilter] if self.owner_path.endswith("agent__owner") else []
        return [*by_owner, *by_agent, *self.list_filter]

    def get_search_fields(self, request: HttpRequest) -> Any:
        if not self.owner_path:
            return self.search_fields
        return ["^id", f"{self.owner_path}__username", *self.search_fields]

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        # A filter typed into the address would reveal a hidden column, one guess at a time.
        hidden = {field.name for field in self.opts.concrete_fields} - set(self.plain_fields())
        return lookup.split("__")[0] not in hidden and super().lookup_allowed(
            lookup, value, request
        )

    def plain_fields(self) -> Iterator[str]:
        for field in self.opts.concrete_fields:
            secret = isinstance(field, BinaryField) or field.name.endswith("digest")
            if not secret and field.name not in self.texts:
                yield field.name

    def get_readonly_fields(self, request: HttpRequest, obj: Model | None = None) -> Any:
        return ["contents", "withheld_contents", *self.readonly_fields, *self.plain_fields()]

    def get_fieldsets(self, request: HttpRequest, obj: Model | None = None) -> Any:
        details = ("Details", {"fields": [*self.readonly_fields, *self.plain_fields()]})
        if obj is None or not self.texts:
            return [details]
        shown = "contents" if self.may_reach(request, obj) else "withheld_contents"
        return [(None, {"fields": [shown]}), details]

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        row = context["original"]
        if row and self.texts and self.may_reach(request, row):
            owner = self.owner_of(row)
            if owner != request.user:
                subject = cast(UUID, row.pk)
                code = self.opts.model_name or ""
                log(actor_of(request), Verb.READ, owner_id=owner.pk, subject=subject, code=code)
                context["watched_by"] = owner
        return super().render_change_form(request, context, *args, **kwargs)

    @admin.display(description="Contents")
    def contents(self, row: Model) -> str:
        parts = ((capfirst(name), _open(row, name)) for name in self.texts)
        return format_html_join("", '<dl class="contents"><dt>{}</dt><dd>{}</dd></dl>', parts)

    @admin.display(description="Contents")
    def withheld_contents(self, row: Model) -> str:
        return "Hidden. It takes the permission “Can read and edit other owners' text”."


def _open(row: Model, name: str) -> str:
    try:
        value = getattr(row, name)
    except Unreadable as error:
        return f"Unreadable: {error.message}"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
