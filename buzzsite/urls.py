from django.contrib import admin
from django.urls import include, path, re_path

from buzzsite import api_docs
from buzzsite.health import healthz
from buzzsite.metrics.view import metrics
from memories.api.failures import no_such_route

urlpatterns = [
    path("api/v1/", include("sessions_app.api.urls")),
    path("api/v1/", include("memories.api.urls")),
    re_path(r"^api/v1/", no_such_route),
    path("api/schema/", api_docs.schema, name="api-schema"),
    path("api/docs/", api_docs.page, name="api-docs"),
    path("healthz", healthz),
    path("metrics", metrics),
    path("admin/", admin.site.urls),
    path("", include("memories.views.urls")),
    path("", include("sessions_app.views.urls")),
]
