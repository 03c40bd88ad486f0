from django.urls import path

from sessions_app.views import activity, drift, exchange, memory, rooms, why

urlpatterns = [
    path("activity/", activity.activity, name="activity"),
    path("drift/", drift.drift, name="drift"),
    path("knowledge/<uuid:pk>/", memory.memory_page, name="memory"),
    path("replies/<uuid:pk>/why/", why.why, name="why"),
    path("traces/<uuid:pk>/", why.trace_page, name="trace"),
    path("traces/<uuid:pk>/without/<uuid:memory_pk>/", why.answer_again, name="answer-again"),
    *exchange.urlpatterns,
    *rooms.urlpatterns,
]
