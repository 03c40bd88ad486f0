from django.contrib.auth.views import LogoutView
from django.urls import path
from django.views.generic import RedirectView

from memories.views import accounts, changing, editing, forgetting, knowledge

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="knowledge")),
    path("accounts/", accounts.account, name="account"),
    path("accounts/login/", accounts.SignIn.as_view(), name="login"),
    path("accounts/logout/", LogoutView.as_view(), name="logout"),
    path("accounts/password/", accounts.change_password, name="password_change"),
    path("accounts/setup/<str:code>/", accounts.setup, name="setup"),
    path("knowledge/", knowledge.knowledge, name="knowledge"),
    path("knowledge/add/", editing.add, name="add-memory"),
    path("knowledge/archived/", changing.answer_archive_banner, name="newly-archived"),
    path("knowledge/change/", changing.change, name="change-memories"),
    path("knowledge/clear-old/", forgetting.clear_old, name="clear-old"),
    path("knowledge/forget/", forgetting.forget, name="forget-memories"),
    path("knowledge/<uuid:pk>/edit/", editing.edit, name="edit-memory"),
    path(
        "knowledge/<uuid:pk>/restore/<int:to_version>/over/<int:version>/",
        changing.restore_version,
        name="restore-version",
    ),
]
