from django.urls import path

from buzzsite.pages.knowledge import browsing, buttons, drift, editing, forgetting, memory

urlpatterns = [
    path("drift/", drift.drift, name="drift"),
    path("knowledge/", browsing.knowledge, name="knowledge"),
    path("knowledge/add/", editing.add, name="add-memory"),
    path("knowledge/archived/", buttons.answer_archive_banner, name="newly-archived"),
    path("knowledge/change/", buttons.change, name="change-memories"),
    path("knowledge/clear-old/", forgetting.clear_old, name="clear-old"),
    path("knowledge/forget/", forgetting.forget, name="forget-memories"),
    path("knowledge/<uuid:pk>/", memory.memory_page, name="memory"),
    path("knowledge/<uuid:pk>/edit/", editing.edit, name="edit-memory"),
    path(
        "knowledge/<uuid:pk>/restore/<int:to_version>/over/<int:version>/",
        buttons.restore_version,
        name="restore-version",
    ),
]
