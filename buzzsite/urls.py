from django.contrib import admin
from django.urls import include, path, re_path

from buzzsite.api import openapi
from buzzsite.api.protocol.failures import no_such_route
from buzzsite.operations.health import healthz
from buzzsite.operations.metrics.view import metrics

urlpatterns = [
    path("api/v1/", include("buzzsite.api.urls")),
    re_path(r"^api/v1/", no_such_route),
    path("api/schema/", openapi.schema, name="api-schema"),
    path("api/docs/", openapi.page, name="api-docs"),
    path("healthz", healthz),
    path("metrics", metrics),
    path("admin/", admin.site.urls),
    path("", include("buzzsite.pages.urls")),
]
