"""An admin whose every change is made by an action, so versions, index and cap stay right."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from django.contrib import messages
from django.contrib.admin.utils import model_ngettext
from django.db.models import Model, QuerySet
from django.forms import modelform_factory
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.utils.text import capfirst

from memories.access import Actor
from memories.actions.locking import one_write
from memories.admin.forms import ActionForm
from memories.admin.refusing import RefusingAdmin
from memories.admin.viewing import RecordAdmin, actor_of
from memories.errors import Refusal, Unreadable


class ErasingAdmin(RefusingAdmin):
    """Deletes through `erase()`, all or nothing, and shows an action's refusal as a message."""

    # What deleting one does, for the page that asks. Django's own list would be of bare ids.
    consequences = ""

    def erase(self, actor: Actor, row: Any) -> None:
        raise NotImplementedError

    def delete_model(self, request: HttpRequest, obj: Model) -> None:
        self.erase(actor_of(request), obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        for row in queryset:
            self.erase(actor_of(request), row)

    def get_deleted_objects(self, objs: Iterable[Model], request: HttpRequest) -> Any:
        rows = list(objs)
        allowed = all(self.has_delete_permission(request, row) for row in rows)
        names = [capfirst(str(row)) for row in rows]
        lacking = set() if allowed else {self.opts.verbose_name}
        return [self.consequences, names], {self.opts.verbose_name_plural: len(rows)}, lacking, []

    def delete_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return self._unless_refused(super().delete_view, request, *args, **kwargs)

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

    def is_erasable(self, row: Any) -> bool:
        return True

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self.add_form is not None and self._is_granted(request, "add")

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        if self.change_form is None or not self._is_granted(request, "change"):
            return False
        return obj is None or (self.may_reach(request, obj) and self.is_editable(obj))

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        if not self.consequences or not self._is_granted(request, "delete"):
            return False
        return obj is None or (self.may_reach(request, obj) and self.is_erasable(obj))

    def has_act_permission(self, request: HttpRequest) -> bool:
        """For the list's actions, which a record can have without a form."""
        return self._is_granted(request, "change")

    def act_on(
        self, request: HttpRequest, rows: QuerySet[Any], act: Callable[[Actor, Any], Any], done: str
    ) -> None:
        for row in rows:
            act(actor_of(request), row)
            self.log_change(request, row, f"{done}.")
        self.message_user(request, f"{done} {len(rows)} {model_ngettext(self.opts, len(rows))}.")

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
        return form.perform()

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
