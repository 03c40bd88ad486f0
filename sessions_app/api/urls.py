from django.urls import include, path

from sessions_app.api.context import Contexts
from sessions_app.api.documents import Canvas, Workspace
from sessions_app.api.items import Items
from sessions_app.api.messages import Messages
from sessions_app.api.search import Search
from sessions_app.api.sessions import Sessions

urlpatterns = [
    path("memories/search/", Search.as_view({"post": "memories"})),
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
    path("", include("sessions_app.api.exchange")),
    path("workspace/", Workspace.as_view({"get": "list"})),
    path(
        "workspace/<path:path>",
        Workspace.as_view({"get": "retrieve", "put": "update", "delete": "destroy"}),
    ),
]
