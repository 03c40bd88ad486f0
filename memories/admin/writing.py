"""An admin whose every change is made by an action, so versions, index and cap stay right."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from django.contrib import messages
from django.contrib.admin.utils import model_ngettext, unquote
from django.db.models import Model, QuerySet
from django.forms import modelform_factory
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.utils.text import capfirst

from memories.access import Actor
from memories.actions.writes.locking import one_write
from memories.admin.forms import ActionForm
from memories.admin.refusing import RefusingAdmin
from memories.admin.viewing import RecordAdmin, actor_of
from memories.errors import Refusal, Unreadable

NEEDS_PERMISSION = (
    "Another owner's records take the permission “Can read and edit other owners' text”."
)


class ErasingAdmin(RefusingAdmin):
    """Deletes through `erase()`, all or nothing, and shows an action's refusal as a message."""

    # What deleting one does, for the page that asks. Django's own list would be of bare ids.
    consequences = ""
    # What it is called, before and after.
    erase_verb, erased_verb = "Delete", "Deleted"

    delete_confirmation_template = delete_selected_confirmation_template = "admin/erase.html"

    def erase(self, actor: Actor, row: Any) -> None:
        raise NotImplementedError

    def obstacle(self, request: HttpRequest, row: Any) -> str:
        """Why nobody could delete this one, whatever their permissions."""
        return ""

    def describe(self, request: HttpRequest, row: Any) -> str:
        return capfirst(str(row))

    def report(self, request: HttpRequest, outcome: str) -> None:
        """Say this in place of Django's next success message, which knows only what was asked."""
        request.outcome = outcome  # type: ignore[attr-defined]

    def message_user(
        self, request: HttpRequest, message: Any, level: Any = messages.INFO, *args: Any, **kw: Any
    ) -> None:
        if level == messages.SUCCESS:
            message = vars(request).pop("outcome", "") or message
        super().message_user(request, message, level, *args, **kw)

    def counted(self, count: int) -> str:
        return f"{count:,} {model_ngettext(self.opts, count)}"

    def delete_model(self, request: HttpRequest, obj: Model) -> None:
        self.erase(actor_of(request), obj)
        self.report(request, f"{self.erased_verb} {self.counted(1)}.")

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        self.report(request, f"{self.erased_verb} {self.counted(len(queryset))}.")
        self.erase_all(actor_of(request), queryset)

    def erase_all(self, actor: Actor, rows: QuerySet[Any]) -> None:
        for row in rows:
            self.erase(actor, row)

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:
        actions = super().get_actions(request)
        if deleting := actions.get("delete_selected"):
            label = f"{self.erase_verb} selected %(verbose_name_plural)s"
            actions["delete_selected"] = (*deleting[:2], label)
        return actions

    def get_deleted_objects(self, objs: Iterable[Model], request: HttpRequest) -> Any:
        rows = list(objs)
        obstacles = list(dict.fromkeys(filter(None, (self.obstacle(request, r) for r in rows))))
        allowed = obstacles or all(self.has_delete_permission(request, row) for row in rows)
        question = {
            "verb": self.erase_verb,
            "what": self.counted(len(rows)),
            "consequences": self.consequences,
            "rows": [(row.pk, self.describe(request, row)) for row in rows],
        }
        request.erasing = question  # type: ignore[attr-defined]
        return [], {}, set() if allowed else {self.opts.verbose_name}, obstacles

    def delete_view(self, request: HttpRequest, object_id: str, *args: Any, **kw: Any) -> Any:
        row = self.has_delete_permission(request) and self.get_object(request, unquote(object_id))
        if row and (obstacle := self.obstacle(request, row)):
            raise Refusal(obstacle, status=403)
        return self._unless_refused(super().delete_view, request, object_id, *args, **kw)

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        context["erase_verb"] = self.erase_verb
        return super().render_change_form(request, context, *args, **kwargs)

    def changelist_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return self._unless_refused(super().changelist_view, request, *args, **kwargs)

    def _unless_refused(
        self, view: Callable[..., HttpResponse], request: HttpRequest, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        if request.method != "POST":
            return view(request, *args, **kwargs)
        try:
            with one_write():
                return view(request, *args, **kwargs)
        except Refusal as refusal:
            self.message_user(request, f"{refusal.message} Nothing was changed.", messages.ERROR)
            return HttpResponseRedirect(request.get_full_path())


class ActionAdmin(ErasingAdmin, RecordAdmin):
    """It can add with an `add_form`, change with a `change_form`, and delete with `erase()`."""

    add_form: type[ActionForm] | None = None
    change_form: type[ActionForm] | None = None

    def is_editable(self, row: Any) -> bool:
        try:
            for name in self.texts:
                getattr(row, name)
        except Unreadable:
            return False
        return True

    def describe(self, request: HttpRequest, row: Any) -> str:
        named = f"{super().describe(request, row)}, of {self.owner_of(row)}"
        return f"{named}: {self.excerpt_of(request, row)}" if self.texts else named

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self.add_form is not None and self._is_granted(request, "add")

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        if self.change_form is None or not self._is_granted(request, "change"):
            return False
        return obj is None or (self.may_reach(request, obj) and self.is_editable(obj))

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        if not self.consequences or not self._is_granted(request, "delete"):
            return False
        return obj is None or (self.may_reach(request, obj) and not self.obstacle(request, obj))

    def has_act_permission(self, request: HttpRequest) -> bool:
        """For the list's actions, which a record can have without a form."""
        return self._is_granted(request, "change")

    def act_on(
        self, request: HttpRequest, rows: QuerySet[Any], act: Callable[[Actor, Any], Any], done: str
    ) -> None:
        """`act` returns False for a row that it leaves as it was."""
        self.check_reach(request, rows)
        changed = [row for row in rows if act(actor_of(request), row) is not False]
        for row in changed:
            self.log_change(request, row, f"{done}.")
        self.message_user(request, f"{done} {self.counted(len(changed))}.")

    def check_reach(self, request: HttpRequest, rows: Iterable[Model]) -> None:
        """An action would call them missing, though staff can see them in the list."""
        if not all(self.may_reach(request, row) for row in rows):
            raise Refusal(NEEDS_PERMISSION, status=403)

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return super().changeform_view(request, *args, **kwargs)
        except Refusal as refusal:
            # All is rolled back. This time the form fails, and so comes back as it was typed.
            request.refusal = refusal  # type: ignore[attr-defined]
            return super().changeform_view(request, *args, **kwargs)

    def get_form(self, request: HttpRequest, obj: Model | None = None, *_: Any, **__: Any) -> Any:
        refusal = getattr(request, "refusal", None)
        return partial(self._form_class(request, obj), actor=actor_of(request), refusal=refusal)

    def get_fieldsets(self, request: HttpRequest, obj: Model | None = None) -> Any:
        if not (editable := self._editable_fields(request, obj)):
            return super().get_fieldsets(request, obj)
        if obj is None:
            return [(None, {"fields": editable})]
        details = [name for name in self.plain_fields() if name not in editable]
        return [(None, {"fields": editable}), ("Details", {"fields": details})]

    def get_readonly_fields(self, request: HttpRequest, obj: Model | None = None) -> Any:
        editable = self._editable_fields(request, obj)
        return [name for name in super().get_readonly_fields(request, obj) if name not in editable]

    def save_form(self, request: HttpRequest, form: Any, change: bool) -> Model:
        row = form.perform()
        self.report(request, form.outcome(row))
        return row

    def save_model(self, *args: Any, **kwargs: Any) -> None:
        """The action has saved it."""

    def save_related(self, *args: Any, **kwargs: Any) -> None:
        """The action has saved them."""

    def response_change(self, request: HttpRequest, obj: Model) -> HttpResponse:
        response = super().response_change(request, obj)
        if "_continue" not in request.POST:
            return response
        # An action may answer with another row, such as a new version.
        page = f"admin:{self.opts.app_label}_{self.opts.model_name}_change"
        return HttpResponseRedirect(reverse(page, args=[obj.pk]))

    def _form_class(self, request: HttpRequest, row: Model | None) -> Any:
        form = self.add_form
        if row is not None:
            form = self.change_form if self.has_change_permission(request, row) else None
        form = form or ActionForm
        return modelform_factory(self.model, form=form, fields=form.model_fields)

    def _editable_fields(self, request: HttpRequest, row: Model | None) -> list[str]:
        form = self._form_class(request, row)
        return list(dict.fromkeys([*(form.field_order or ()), *form.base_fields]))

    def _is_granted(self, request: HttpRequest, verb: str) -> bool:
        return request.user.has_perm(f"{self.opts.app_label}.{verb}_{self.opts.model_name}")
