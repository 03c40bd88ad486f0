from django.urls import include, path
from django.views.generic import RedirectView

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="knowledge")),
    path("", include("buzzsite.pages.accounts.urls")),
    path("", include("buzzsite.pages.knowledge.urls")),
    path("", include("buzzsite.pages.why.urls")),
    path("", include("buzzsite.pages.find.urls")),
    path("", include("buzzsite.pages.agents.urls")),
    path("", include("buzzsite.pages.chat.urls")),
    path("", include("buzzsite.pages.exchange.urls")),
]
