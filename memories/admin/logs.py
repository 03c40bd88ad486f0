"""Records that the service keeps for itself. Nobody edits them, a superuser included."""

from django.contrib import admin

from memories.admin.viewing import RecordAdmin, column
from memories.models import Activity, Heartbeat, Receipt, Tombstone


@admin.register(Activity)
class ActivityAdmin(RecordAdmin):
    owner_path = "owner"
    related = ("by", "agent")
    list_display = ["__str__", "at", "by", "by_name", "agent", "via", "count", "code"]
    list_filter = ["at", "via", "verb"]
    search_fields = ["by__username", "by_name", "agent__name", "^subject", "code"]
    ordering = ["-id"]


@admin.register(Heartbeat)
class HeartbeatAdmin(RecordAdmin):
    list_display = ["name", "at"]
    ordering = ["name"]


@admin.register(Receipt)
class ReceiptAdmin(RecordAdmin):
    owner_path = "token__owner"
    list_display = ["__str__", "token", "status", "created_at"]
    list_filter = ["status", "created_at"]
    ordering = ["-created_at"]


@admin.register(Tombstone)
class TombstoneAdmin(RecordAdmin):
    owner_path = "notebook__agent__owner"
    list_display = ["__str__", column("notebook__agent__name", "agent"), "created_at"]
    list_filter = ["created_at"]
    search_fields = ["notebook__agent__name"]
    ordering = ["-created_at"]
