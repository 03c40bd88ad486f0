from django.urls import path

from buzzsite.pages.why import trace, trying

urlpatterns = [
    path("try/", trying.try_a_question, name="try"),
    path("replies/<uuid:pk>/why/", trace.why, name="why"),
    path("traces/<uuid:pk>/", trace.trace_page, name="trace"),
    path("traces/<uuid:pk>/without/<uuid:memory_pk>/", trace.answer_again, name="answer-again"),
]
