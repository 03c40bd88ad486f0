"""The addresses of the Agents and Chat pages."""

from django.urls import URLPattern, URLResolver, include, path

from sessions_app.views import (
    agents,
    channels,
    conversation,
    end_users,
    sessions,
    tokens,
    workspace,
)

of_a_session = [
    path("", sessions.session_detail, name="agent-session"),
    path("reset/", sessions.reset, name="reset-session"),
    path("learn/", sessions.learn_now, name="learn-now"),
    path("take-over/<uuid:sibling_pk>/", sessions.takeover, name="take-over"),
]

of_an_agent: list[URLPattern | URLResolver] = [
    path("", agents.agent_settings, name="agent"),
    path("core/", agents.core, name="agent-core"),
    path("workspace/", workspace.workspace, name="agent-workspace"),
    path("workspace/new/", workspace.new_file, name="new-file"),
    path("workspace/<uuid:file_pk>/", workspace.edit_file, name="file"),
    path("workspace/<uuid:file_pk>/delete/", workspace.remove_file, name="delete-file"),
    path("sessions/", sessions.session_list, name="agent-sessions"),
    path("sessions/<uuid:session_pk>/", include(of_a_session)),
    path("users/", end_users.end_users, name="agent-users"),
    path("users/<uuid:notebook_pk>/erase/", end_users.erase_end_user, name="erase-user"),
    path("connect/", tokens.connect, name="agent-connect"),
    path("dm/", channels.open_dm, name="open-dm"),
    path("retire/", agents.retire, name="retire-agent"),
]

of_a_channel = [
    path("", conversation.conversation, name="channel"),
    path("history/", conversation.history, name="channel-history"),
    path("new-chat/", conversation.new_chat, name="new-chat"),
    path("canvas/", channels.canvas, name="channel-canvas"),
    path("members/", channels.members, name="channel-members"),
    path("agents/<uuid:agent_pk>/remove/", channels.remove_agent, name="remove-agent"),
    path("people/<int:person_pk>/remove/", channels.remove_person, name="remove-person"),
    path("delete/", channels.delete_channel, name="delete-channel"),
]

urlpatterns = [
    path("agents/", agents.agent_list, name="agents"),
    path("agents/new/", agents.new_agent, name="new-agent"),
    path("agents/tokens/", tokens.owner_tokens, name="owner-tokens"),
    path("agents/tokens/<uuid:pk>/revoke/", tokens.revoke, name="revoke-token"),
    path("agents/<uuid:pk>/", include(of_an_agent)),
    path("chat/", channels.channel_list, name="chat"),
    path("chat/new/", channels.new_channel, name="new-channel"),
    path("chat/messages/<uuid:pk>/", conversation.show_message, name="message"),
    path("chat/messages/<uuid:pk>/answer/", conversation.answer_message, name="answer"),
    path("chat/<uuid:pk>/", include(of_a_channel)),
]
