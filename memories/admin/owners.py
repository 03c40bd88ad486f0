"""Accounts and groups. Only a superuser hands out rights, or touches an account that has any."""

from typing import Any, cast

from axes.utils import reset as end_lock_out
from django.contrib import admin
from django.contrib.auth.admin import GroupAdmin, UserAdmin
from django.contrib.auth.models import Group
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from memories.access import Actor
from memories.actions.manage_owners import (
    check_another_admin_remains,
    delete_owner,
    may_administer,
    note_password_reset,
    past_cap,
    save_owner,
)
from memories.admin.forms import UNCHANGED, FreshForm
from memories.admin.owner_form import ChangeOwner
from memories.admin.refusing import RefusingAdmin
from memories.admin.viewing import actor_of
from memories.admin.writing import ErasingAdmin
from memories.models import Owner

RIGHTS = ("is_staff", "is_superuser", "groups", "user_permissions")
DATES = ("last_login", "date_joined")


def is_superuser(request: HttpRequest) -> bool:
    return cast(Owner, request.user).is_superuser


@admin.register(Owner)
class OwnerAdmin(ErasingAdmin, UserAdmin):
    form = ChangeOwner
    consequences = (
        "Their agents are retired, and their memories, files, channels, end users, tokens, keys, "
        "activity and sign-in records are destroyed. In other owners' channels, their messages, "
        "the replies to them and their agents' replies are redacted. Their name stays only where "
        "they acted on another owner's data as staff. To stop them signing in, untick Active "
        "instead."
    )
    fieldsets = (
        (None, {"fields": ("username", "password", "is_active", "drawn_from", "agreed_cap")}),
        (
            "Memory",
            {
                "fields": ("memory_cap", "archive_stale"),
                "description": "A lower cap archives the least recently used, and erases nothing.",
            },
        ),
        ("Person", {"fields": ("first_name", "last_name", "email")}),
        ("Rights", {"fields": RIGHTS}),
        ("Dates", {"fields": DATES}),
    )
    add_fieldsets = (
        (None, {"fields": ("username", "usable_password", "password1", "password2", "memory_cap")}),
    )
    list_display = ("username", "email", "cap", "is_active", "is_staff", "last_login")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Owner]:
        return super().get_queryset(request).filter(erased_at=None)

    def get_readonly_fields(self, request: HttpRequest, obj: Owner | None = None) -> Any:
        return DATES if is_superuser(request) else (*RIGHTS, *DATES)

    def get_fieldsets(self, request: HttpRequest, obj: Owner | None = None) -> Any:
        fieldsets = super().get_fieldsets(request, obj)
        if obj is None or self.has_change_permission(request, obj):
            return fieldsets
        return [(None, {"fields": ("username", "is_active")}), *fieldsets[1:]]

    def has_change_permission(self, request: HttpRequest, obj: Owner | None = None) -> bool:
        return super().has_change_permission(request, obj) and (
            obj is None or may_administer(cast(Owner, request.user), obj)
        )

    def has_delete_permission(self, request: HttpRequest, obj: Owner | None = None) -> bool:
        staff = cast(Owner, request.user)
        return super().has_delete_permission(request, obj) and (
            obj is None
            or (obj != staff and may_administer(staff, obj) and actor_of(request).acts_for(obj.pk))
        )

    def obstacle(self, request: HttpRequest, row: Owner) -> str:
        return "You cannot delete the account that you are signed in with." * (row == request.user)

    def save_model(self, request: HttpRequest, obj: Owner, form: Any, change: bool) -> None:
        if not change:
            obj.save()
            return
        changed = set(form.changed_data) - {"agreed_cap"}
        if "memory_cap" in changed and (archived := sum(past_cap(obj, obj.cap))):
            self.report(request, f"Saved. The lower cap archived {archived:,} of their memories.")
        elif not changed:
            self.report(request, UNCHANGED)
        save_owner(actor=actor_of(request), owner=obj, changed=changed)

    def erase(self, actor: Actor, row: Owner) -> None:
        delete_owner(actor=actor, owner=row)

    def user_change_password(self, request: HttpRequest, id: str, form_url: str = "") -> Any:
        if request.method != "POST":
            return super().user_change_password(request, id, form_url)
        with transaction.atomic():
            before = self.get_object(request, id)
            if before and request.POST.get("usable_password") == "false":
                check_another_admin_remains(before)
            response: HttpResponse = super().user_change_password(request, id, form_url)
            after = self.get_object(request, id)
            if before and after and before.password != after.password:
                note_password_reset(actor=actor_of(request), owner=after)
                end_lock_out(username=after.username)
        return response


admin.site.unregister(Group)


@admin.register(Group)
class SuperuserGroupAdmin(RefusingAdmin, GroupAdmin):
    """A member who could edit their group could give it any permission."""

    form = FreshForm

    def get_fields(self, request: HttpRequest, obj: Group | None = None) -> Any:
        return (
            super().get_fields(request, obj) if is_superuser(request) else ["name", "permissions"]
        )

    def has_add_permission(self, request: HttpRequest) -> bool:
        return is_superuser(request)

    def has_change_permission(self, request: HttpRequest, obj: Group | None = None) -> bool:
        return is_superuser(request)

    def has_delete_permission(self, request: HttpRequest, obj: Group | None = None) -> bool:
        return is_superuser(request)
