from django.urls import URLPattern, URLResolver, include, path

from buzzsite.pages.agents import agents, end_users, sessions, tokens, workspace
from buzzsite.pages.chat import channels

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

urlpatterns = [
    path("agents/", agents.agent_list, name="agents"),
    path("agents/new/", agents.new_agent, name="new-agent"),
    path("agents/tokens/", tokens.owner_tokens, name="owner-tokens"),
    path("agents/tokens/<uuid:pk>/revoke/", tokens.revoke, name="revoke-token"),
    path("agents/<uuid:pk>/", include(of_an_agent)),
]
