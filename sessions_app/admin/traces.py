from django.contrib import admin

from memories.admin.viewing import RecordAdmin, column
from sessions_app.models import Sweep, Trace, TracedMemory


@admin.register(Trace)
class TraceAdmin(RecordAdmin):
    owner_path = "notebook__agent__owner"
    list_display = [
        "__str__",
        column("notebook__agent__name", "agent"),
        "used_tokens",
        "budget_tokens",
        "narrow",
        "created_at",
    ]
    list_filter = ["narrow", "created_at"]
    search_fields = ["notebook__agent__name", "^session__id"]
    ordering = ["-created_at"]


@admin.register(TracedMemory)
class TracedMemoryAdmin(RecordAdmin):
    owner_path = "trace__notebook__agent__owner"
    list_display = ["__str__", "version", "why", "score", "included"]
    list_filter = ["why", "included"]
    search_fields = ["^memory__id", "^trace__id"]
    ordering = ["-id"]


@admin.register(Sweep)
class SweepAdmin(RecordAdmin):
    owner_path = "notebook__agent__owner"
    list_display = ["__str__", column("notebook__agent__name", "agent"), "redact", "created_at"]
    list_filter = ["created_at"]
    search_fields = ["notebook__agent__name"]
    ordering = ["created_at"]
