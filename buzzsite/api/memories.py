from collections.abc import Sequence
from functools import partial
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from typing_extensions import TypedDict

from buzzsite.api.filters import SAME_METADATA, EncodedObject, PlaceFilters, read_filter
from buzzsite.api.protocol.fields import Body, Text, optional
from buzzsite.api.protocol.paging import PageQuery, SliceQuery, page, sliced
from buzzsite.api.protocol.resource import AgentResource, idempotent, versioned
from buzzsite.api.protocol.schema import operation, page_of
from buzzsite.api.replies.notebooks import (
    CitedMemoryJSON,
    SavedMemoryJSON,
    VersionJSON,
    cited_memory_json,
    history_json,
    memory_json,
    written_json,
)
from memories.access import find, find_channel
from memories.actions.forget import clear_old, forget
from memories.actions.outdating import confirm_outdated, edit
from memories.actions.remember import remember
from memories.actions.restore import restore
from memories.actions.use import mark_used
from memories.errors import Invalid
from memories.models import Channel, Kind, Memory, Notebook, Scope, State
from memories.models.memory import key_digest
from memories.recall.filtering import select


class MemoryBody(Body):
    text = Text(help_text="Up to 64 KiB.")
    key = optional(Text, "Saving to a key again revises it.", allow_null=True, allow_blank=True)
    kind = serializers.ChoiceField(Kind.choices, required=False)
    scope = serializers.ChoiceField(Scope.choices, required=False)
    channel = optional(Text, "The id of the only channel it applies in.", allow_null=True)
    app = optional(Text, "What it is filed under.", allow_null=True, allow_blank=True)
    topics = serializers.ListField(child=Text(), required=False)
    metadata = optional(serializers.DictField, "Yours to use. It is sealed. Filters can match it.")
    pinned = optional(serializers.BooleanField, "In every context, and never evicted.")
    shareable = optional(serializers.BooleanField, "May be used on other people's turns.")
    for_end_users = optional(serializers.BooleanField, "Every end user recalls it, read-only.")
    observed_at = optional(serializers.DateTimeField, "When it was true or said.")
    expires_at = optional(serializers.DateTimeField, "When it leaves recall.", allow_null=True)

    ignored = (*CitedMemoryJSON.__annotations__, "evicted", "replaced", "score", "relevant")


class EditBody(MemoryBody):
    outdated_by = optional(
        serializers.UUIDField, "The memory that seems to replace it. Null clears.", allow_null=True
    )


class MemoryFilter(PageQuery, PlaceFilters):
    state = serializers.ChoiceField(State.choices, default=State.ACTIVE)
    metadata = optional(EncodedObject, f"A JSON object. {SAME_METADATA}")
    key = Text(required=False)
    use = optional(serializers.BooleanField, "Count them as used: they all go into a prompt.")


class ForgetQuery(serializers.Serializer):
    redact = optional(serializers.BooleanField, "Also blank the messages that it came from.")


class RestoreBody(Body):
    version = optional(serializers.IntegerField, "An earlier version.", min_value=1)


class ErasedJSON(TypedDict):
    erased: int


class Memories(AgentResource):
    @operation(
        "save_memory",
        body=MemoryBody,
        reply=SavedMemoryJSON,
        creates=True,
        example={"text": "Staging is at staging.acme.example.", "key": "staging-url"},
    )
    @idempotent
    def create(self, request: Request) -> Response:
        """The same text again returns the existing memory, and the same key revises it."""
        fields = read_attributes(self.notebook, self.body(MemoryBody), channel=None)
        saved = remember(actor=self.actor, notebook=self.own_notebook, **fields)
        body = {**written_json(saved), "evicted": saved.evicted}
        return versioned(body, status=201 if saved.created else 200)

    @operation("list_memories", query=MemoryFilter, reply=page_of(CitedMemoryJSON))
    def list(self, request: Request) -> Response:
        """The notebook's memories of every scope, oldest first."""
        filters = self.query(MemoryFilter)

        def render(memories: Sequence[Memory]) -> Any:
            if filters.get("use"):
                mark_used(memories)
            return [cited_memory_json(memory) for memory in memories]

        narrow = partial(select, wanted=read_filter(self.notebook, filters))
        return page(request, self._listed(filters), render, narrow=narrow)

    @operation("get_memory", reply=CitedMemoryJSON)
    def retrieve(self, request: Request, id: UUID) -> Response:
        return versioned(cited_memory_json(self._memory(id)))

    @operation(
        "edit_memory",
        body=EditBody,
        reply=CitedMemoryJSON,
        if_match=True,
        example={"text": "Staging is at staging2.acme.example."},
    )
    def partial_update(self, request: Request, id: UUID) -> Response:
        """Fields that are left out stay as they are. The version before is kept."""
        memory = self._memory(id)
        fields = read_attributes(
            self.notebook, self.body(EditBody, partial=True), channel=memory.channel
        )
        memory = edit(actor=self.actor, memory=memory, version=self.version, **fields)
        return versioned(cited_memory_json(memory))

    @operation("forget_memory", query=ForgetQuery, if_match=True)
    def destroy(self, request: Request, id: UUID) -> Response:
        """Erases it for good. Its source messages stay in the channel unless `redact` is set."""
        redact = self.query(ForgetQuery).get("redact", False)
        forget(actor=self.actor, memory=self._memory(id), redact=redact, version=self.version)
        return Response(status=204)

    @operation("list_memory_versions", query=SliceQuery, reply=page_of(VersionJSON))
    def history(self, request: Request, id: UUID) -> Response:
        """Oldest first, ending with the current one."""
        return sliced(request, history_json(self._memory(id)))

    @operation(
        "restore_memory",
        body=RestoreBody,
        reply=SavedMemoryJSON,
        if_match=True,
        example={"version": 1},
    )
    @idempotent
    def restore(self, request: Request, id: UUID) -> Response:
        """Makes an archived or pending memory active, or an earlier version current."""
        memory, evicted = restore(
            actor=self.actor,
            memory=self._memory(id),
            to_version=self.body(RestoreBody).get("version"),
            version=self.version,
        )
        return versioned({**memory_json(memory), "replaced": None, "evicted": evicted})

    @operation("confirm_memory_outdated", reply=CitedMemoryJSON, if_match=True)
    @idempotent
    def confirm_outdated(self, request: Request, id: UUID) -> Response:
        """Archives a memory that has `outdated_by`. Restoring it clears the mark."""
        memory = confirm_outdated(actor=self.actor, memory=self._memory(id), version=self.version)
        return versioned(cited_memory_json(memory))

    @operation("clear_old_memories", reply=ErasedJSON)
    @idempotent
    def clear_old(self, request: Request) -> Response:
        """Erases every unpinned memory, active or archived, that is unused for 90 days."""
        return Response({"erased": clear_old(actor=self.actor, notebook=self.own_notebook)})

    def _memory(self, pk: UUID) -> Memory:
        return find(self.notebook.memories.all(), pk, what="memory")

    def _listed(self, asked: dict[str, Any]) -> QuerySet[Memory]:
        memories = self.notebook.memories.filter(state=asked["state"]).defer("sealed_vector")
        if asked["state"] == State.ACTIVE:
            memories = memories.exclude(expires_at__lte=timezone.now())
        if "key" in asked:
            memories = memories.filter(key_digest=key_digest(self.notebook, asked["key"]))
        return memories.prefetch_related("sources")


def read_attributes(
    notebook: Notebook, fields: dict[str, Any], *, channel: Channel | None
) -> dict[str, Any]:
    """Turn `scope` and `channel` into one attribute. `channel` is the one it has now."""
    scope = fields.pop("scope", None)
    if scope == Scope.GLOBAL:
        fields["channel"] = None
    elif fields.get("channel"):
        fields["channel"] = find_channel(notebook, fields["channel"])
    if scope == Scope.CHANNEL and not fields.get("channel", channel):
        raise Invalid("A memory of channel scope needs a channel.", field="channel")
    return fields | {name: "" for name in ("key", "app") if fields.get(name, "") is None}
