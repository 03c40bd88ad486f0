from typing import Any
from uuid import UUID

from django import forms
from django.conf import settings
from django.contrib import admin
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.text import Truncator

from memories.access import Actor, channels_of
from memories.actions.add_by_hand import KeyInUse, add_by_hand, outcome_of, revise_by_hand
from memories.actions.bulk import restore_all
from memories.actions.forget import forget, forget_many
from memories.actions.outdating import clear_outdated, confirm_outdated
from memories.actions.restore import confirm, restore
from memories.actions.revise import revise
from memories.actions.writes.locking import one_write
from memories.admin.forms import ActionForm, LinesField, ObjectField, TextField, VersionedForm
from memories.admin.searching import TextSearchAdmin
from memories.admin.viewing import RecordAdmin, actor_of, column
from memories.admin.writing import ActionAdmin
from memories.errors import Refusal
from memories.models import Channel, Memory, Revision, Source, State

VIEW_VERSIONS = "memories.view_revision"
MOST_VERSIONS = 20


def _evictions(count: int) -> str:
    return f" To make room, {count:,} went to the archive." if count else ""


class MemoryFields(ActionForm):
    text = TextField()
    key = forms.CharField(required=False, strip=False, help_text="Others link to it as [[key]].")
    topics = LinesField()
    channel = forms.ModelChoiceField(
        Channel.objects.none(), required=False, label="Scope", empty_label="Every conversation"
    )
    # The admin's own widget has two boxes, and a label for neither.
    expires_at = forms.DateTimeField(
        required=False,
        widget=forms.DateTimeInput({"type": "datetime-local", "step": 1}, "%Y-%m-%dT%H:%M:%S"),
        help_text=f"From then on, no agent recalls it. In {settings.TIME_ZONE}.",
    )
    metadata = ObjectField(required=False, initial=dict)

    model_fields: tuple[str, ...] = (
        "kind",
        "app",
        "pinned",
        "shareable",
        "for_end_users",
        "expires_at",
    )
    field_order = ["text", "key", "topics", "kind", "channel", "app", "pinned", "shareable"]


class AddMemory(MemoryFields):
    consent = forms.CharField(required=False, widget=forms.HiddenInput)
    model_fields = ("notebook", *MemoryFields.model_fields)
    field_order = ["notebook", *MemoryFields.field_order]

    def prepare(self) -> None:
        self.offer_notebooks()
        self.offer_channels()
        if isinstance(self.refusal, KeyInUse):
            self.retype(consent=self.refusal.consent)

    def explain(self, refusal: Refusal) -> str:
        if not isinstance(refusal, KeyInUse):
            return refusal.message
        holder = refusal.holder
        # Another owner's text is shown only on its own page, which logs the reading.
        is_own = holder.account.owner == self.actor.owner
        return format_html(
            '{} <a href="{}">{}</a> Choose another key, or save again to replace its text.',
            refusal.message,
            reverse("admin:memories_memory_change", args=[holder.pk]),
            f"“{Truncator(holder.text).chars(500)}”" if is_own else "Read it.",
        )

    def perform(self) -> Memory:
        values = {name: value for name, value in self.cleaned_data.items() if value}
        began = timezone.now()
        saved = add_by_hand(actor=self.actor, **values)
        self.said = outcome_of(saved, began=began) + _evictions(len(saved.evicted))
        return saved.memory

    def outcome(self, row: Any) -> str:
        return self.said


class ChangeMemory(MemoryFields, VersionedForm):
    def prepare(self) -> None:
        memory = self.instance
        self.initial.update(
            text=memory.text,
            key=memory.key,
            topics=memory.topics,
            metadata=memory.metadata,
            channel=memory.channel_id,
        )
        # Its agent may have left its channel, which must not turn it global.
        known = Q(pk__in=channels_of(memory.notebook)) | Q(pk=memory.channel_id)
        scope: Any = self.fields["channel"]
        scope.queryset = Channel.objects.filter(known).order_by("name")
        scope.label_from_instance = lambda channel: f"Only {channel}"

    def perform(self) -> Memory:
        if not self.changes():
            return self.instance
        return revise_by_hand(
            actor=self.actor,
            memory=self.instance,
            version=self.cleaned_data["version"],
            **self.changes(),
        )


@admin.register(Memory)
class MemoryAdmin(TextSearchAdmin, ActionAdmin):
    keyed_by = "notebook"
    owner_path = "notebook__agent__owner"
    texts = ("text", "key", "topics", "metadata")
    related = ("notebook__account", "channel")
    add_form, change_form = AddMemory, ChangeMemory
    change_form_template = "admin/memory.html"
    erase_verb, erased_verb = "Forget", "Forgot"
    consequences = "Forgetting erases the text, its versions and its place in traces, for good."

    list_display = [
        "__str__",
        column("notebook__agent__name", "agent"),
        column("notebook__account__user_id", "end user"),
        "kind",
        "state",
        "pinned",
        "last_used_at",
    ]
    list_filter = [
        *("state", "kind", "origin", "pinned", "shareable", "for_end_users", "confirmed"),
        ("outdated_by", admin.EmptyFieldListFilter),
        ("expires_at", admin.EmptyFieldListFilter),
        "last_used_at",
    ]
    search_fields = ["notebook__agent__name", "notebook__account__user_id", "app"]
    search_help_text = "By text, id, owner, agent, end user or app."
    ordering = ["-created_at"]
    actions = [
        "restore_selected",
        "confirm_selected",
        "pin_selected",
        "unpin_selected",
        "keep_selected",
        "replace_selected",
    ]

    def delete_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        """Django opens a transaction, which must end before messages are read."""
        with one_write():
            return super().delete_view(request, *args, **kwargs)

    def erase(self, actor: Actor, row: Memory) -> None:
        forget(actor=actor, memory=row)

    def erase_all(self, actor: Actor, rows: QuerySet[Memory]) -> None:
        for notebook in {memory.notebook for memory in rows}:
            forget_many(actor=actor, notebook=notebook, memories=rows)

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        memory = context["original"]
        if memory and self.may_reach(request, memory) and request.user.has_perm(VIEW_VERSIONS):
            context["versions"] = memory.revisions.order_by("-version")[:MOST_VERSIONS]
        return super().render_change_form(request, context, *args, **kwargs)

    @admin.action(description="Restore or approve selected memories", permissions=["act"])
    def restore_selected(self, request: HttpRequest, rows: QuerySet[Memory]) -> None:
        self.check_reach(request, rows)
        for row in rows.exclude(state=State.ACTIVE):
            self.log_change(request, row, "Restored.")
        restored = restore_all(actor=actor_of(request), memories=rows)
        said = f"Restored {self.counted(restored.active)}.{_evictions(restored.evicted)}"
        if restored.no_room:
            said += f" The cap had no room for {restored.no_room:,} more."
        self.message_user(request, said)

    @admin.action(description="Keep selected outdated memories, as true", permissions=["act"])
    def keep_selected(self, request: HttpRequest, rows: QuerySet[Memory]) -> None:
        rows = rows.filter(state=State.ACTIVE, outdated_by__isnull=False)
        self.act_on(request, rows, lambda by, row: clear_outdated(actor=by, memory=row), "Kept")

    @admin.action(description="Archive selected outdated memories", permissions=["act"])
    def replace_selected(self, request: HttpRequest, rows: QuerySet[Memory]) -> None:
        rows = rows.filter(state=State.ACTIVE, outdated_by__isnull=False)
        self.act_on(
            request, rows, lambda by, row: confirm_outdated(actor=by, memory=row), "Archived"
        )

    @admin.action(description="Confirm selected memories", permissions=["act"])
    def confirm_selected(self, request: HttpRequest, rows: QuerySet[Memory]) -> None:
        rows = rows.filter(confirmed=False)
        self.act_on(request, rows, lambda by, row: confirm(actor=by, memory=row), "Confirmed")

    @admin.action(description="Pin selected memories", permissions=["act"])
    def pin_selected(self, request: HttpRequest, rows: QuerySet[Memory]) -> None:
        self._set_pinned(request, rows, pinned=True)

    @admin.action(description="Unpin selected memories", permissions=["act"])
    def unpin_selected(self, request: HttpRequest, rows: QuerySet[Memory]) -> None:
        self._set_pinned(request, rows, pinned=False)

    def _set_pinned(self, request: HttpRequest, rows: QuerySet[Memory], *, pinned: bool) -> None:
        self.act_on(
            request,
            rows.exclude(pinned=pinned),  # Even an edit that changes nothing is use, and confirms.
            lambda by, row: revise(actor=by, memory=row, pinned=pinned),
            "Pinned" if pinned else "Unpinned",
        )


@admin.register(Revision)
class RevisionAdmin(ActionAdmin):
    owner_path = "memory__notebook__agent__owner"
    texts = ("text", "topics")
    related = ("memory__notebook__account",)
    change_form_template = "admin/revision.html"
    list_display = ["__str__", "memory", "version", "origin", "created_at"]
    list_filter = ["origin", "kind"]
    search_fields = ["^memory__id"]
    ordering = ["-created_at"]
    actions = ["restore_selected"]

    @admin.action(description="Make selected versions current", permissions=["act"])
    def restore_selected(self, request: HttpRequest, rows: QuerySet[Revision]) -> None:
        evicted: list[UUID] = []

        def bring_back(actor: Actor, revision: Revision) -> bool:
            before = revision.memory
            after, made_room = restore(actor=actor, memory=before, to_version=revision.version)
            evicted.extend(made_room)
            return (after.version, after.state) != (before.version, before.state)

        # A memory has one current version, so of several, the latest is meant.
        latest = {row.memory_id: row.pk for row in rows.order_by("version")}
        self.act_on(request, rows.filter(pk__in=latest.values()), bring_back, "Restored")
        if evicted:
            self.message_user(request, _evictions(len(evicted)).strip())

    def response_action(
        self, request: HttpRequest, queryset: QuerySet[Revision], *args: Any, **kwargs: Any
    ) -> Any:
        response = super().response_action(request, queryset, *args, **kwargs)
        if response and "to_memory" in request.POST:  # A Restore button, and not the list.
            pk = (
                queryset.filter(pk=request.POST[ACTION_CHECKBOX_NAME]).values_list("memory").first()
            )
            return redirect("admin:memories_memory_change", *pk) if pk else response
        return response


@admin.register(Source)
class SourceAdmin(RecordAdmin):
    owner_path = "memory__notebook__agent__owner"
    texts = ("evidence",)
    list_display = ["__str__", "memory", "version", "created_at"]
    list_filter = ["created_at"]
    search_fields = ["^memory__id", "^message_id"]
    ordering = ["-created_at"]
