from django.urls import path

from memories.api.agents import Agents
from memories.api.channels import Channels, Members
from memories.api.core import Core
from memories.api.memories import Memories
from memories.api.users import EndUsers

urlpatterns = [
    path("memories/", Memories.as_view({"get": "list", "post": "create"})),
    path("memories/clear-old/", Memories.as_view({"post": "clear_old"})),
    path(
        "memories/<uuid:id>/",
        Memories.as_view({"get": "retrieve", "patch": "partial_update", "delete": "destroy"}),
    ),
    path("memories/<uuid:id>/history/", Memories.as_view({"get": "history"})),
    path("memories/<uuid:id>/restore/", Memories.as_view({"post": "restore"})),
    path("core/", Core.as_view({"get": "retrieve", "put": "update"})),
    path("core/history/", Core.as_view({"get": "history"})),
    path("core/restore/", Core.as_view({"post": "restore"})),
    path("channels/", Channels.as_view({"get": "list", "post": "create"})),
    path("channels/<uuid:id>/", Channels.as_view({"get": "retrieve", "delete": "destroy"})),
    path(
        "channels/<uuid:id>/agents/<str:name>/",
        Members.as_view({"put": "add_agent", "delete": "remove_agent"}),
    ),
    path(
        "channels/<uuid:id>/people/<str:name>/",
        Members.as_view({"put": "add_person", "delete": "remove_person"}),
    ),
    path("users/", EndUsers.as_view({"get": "list"})),
    path("users/<path:end_user>/", EndUsers.as_view({"delete": "destroy"})),
    path("agents/", Agents.as_view({"get": "list", "post": "create"})),
    path("agents/<str:name>/", Agents.as_view({"get": "retrieve", "patch": "partial_update"})),
    path("agents/<str:name>/retire/", Agents.as_view({"post": "retire"})),
]
