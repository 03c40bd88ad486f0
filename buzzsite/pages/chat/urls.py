from django.urls import include, path

from buzzsite.pages.chat import channels, conversation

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
    path("chat/", channels.channel_list, name="chat"),
    path("chat/new/", channels.new_channel, name="new-channel"),
    path("chat/messages/<uuid:pk>/", conversation.show_message, name="message"),
    path("chat/messages/<uuid:pk>/answer/", conversation.answer_message, name="answer"),
    path("chat/<uuid:pk>/", include(of_a_channel)),
]
