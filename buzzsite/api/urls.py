from django.urls import path

from buzzsite.api.agents import Agents
from buzzsite.api.bulk import Bulk
from buzzsite.api.canvas_and_workspace import Canvas, Workspace
from buzzsite.api.channels import Channels, Members
from buzzsite.api.context import Contexts
from buzzsite.api.core import Core
from buzzsite.api.exchange import Exchange
from buzzsite.api.items import Items
from buzzsite.api.memories import Memories
from buzzsite.api.messages import Messages
from buzzsite.api.search import Search
from buzzsite.api.sessions import Sessions
from buzzsite.api.users import EndUsers

urlpatterns = [
    path("memories/", Memories.as_view({"get": "list", "post": "create"})),
    path("memories/search/", Search.as_view({"post": "memories"})),
    path("memories/batch/", Bulk.as_view({"post": "save"})),
    path("memories/forget/", Bulk.as_view({"post": "forget"})),
    path("memories/clear-old/", Memories.as_view({"post": "clear_old"})),
    path(
        "memories/<uuid:id>/",
        Memories.as_view({"get": "retrieve", "patch": "partial_update", "delete": "destroy"}),
    ),
    path("memories/<uuid:id>/history/", Memories.as_view({"get": "history"})),
    path("memories/<uuid:id>/restore/", Memories.as_view({"post": "restore"})),
    path("memories/<uuid:id>/confirm-outdated/", Memories.as_view({"post": "confirm_outdated"})),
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
    path("messages/search/", Search.as_view({"post": "messages"})),
    path("sessions/", Sessions.as_view({"get": "list", "post": "create"})),
    path("sessions/<uuid:id>/", Sessions.as_view({"get": "retrieve"})),
    path("sessions/<uuid:id>/messages/", Messages.as_view({"get": "of_session", "post": "create"})),
    path(
        "sessions/<uuid:id>/items/",
        Items.as_view({"get": "list", "post": "create", "delete": "clear"}),
    ),
    path("sessions/<uuid:id>/items/<uuid:item>/", Items.as_view({"delete": "destroy"})),
    path("sessions/<uuid:id>/context/", Contexts.as_view({"post": "create"})),
    path("sessions/<uuid:id>/reset/", Sessions.as_view({"post": "reset"})),
    path("sessions/<uuid:id>/learn/", Sessions.as_view({"post": "learn"})),
    path("sessions/<uuid:id>/task/", Sessions.as_view({"put": "task"})),
    path("sessions/<uuid:id>/takeover/", Sessions.as_view({"post": "takeover"})),
    path("traces/<uuid:id>/", Contexts.as_view({"get": "trace"})),
    path("channels/<uuid:id>/messages/", Messages.as_view({"get": "of_channel"})),
    path("channels/<uuid:id>/canvas/", Canvas.as_view({"get": "retrieve", "put": "update"})),
    path("import/", Exchange.as_view({"post": "create"})),
    path("export/", Exchange.as_view({"get": "retrieve"})),
    path("workspace/", Workspace.as_view({"get": "list"})),
    path(
        "workspace/<path:path>",
        Workspace.as_view({"get": "retrieve", "put": "update", "delete": "destroy"}),
    ),
]
