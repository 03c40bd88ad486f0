from csp.constants import UNSAFE_INLINE
from csp.decorators import csp_update
from django.contrib import admin
from django.urls import include, path, re_path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from buzzsite.health import healthz
from buzzsite.metrics.view import metrics
from memories.api.failures import no_such_route

# Swagger UI sets styles from its script.
api_docs = csp_update({"style-src": ["'self'", UNSAFE_INLINE]})(
    SpectacularSwaggerSplitView.as_view(url_name="api-schema")
)

urlpatterns = [
    path("api/v1/", include("sessions_app.api.urls")),
    path("api/v1/", include("memories.api.urls")),
    re_path(r"^api/v1/", no_such_route),
    path("api/schema/", SpectacularAPIView.as_view(), name="api-schema"),
    path("api/docs/", api_docs, name="api-docs"),
    path("healthz", healthz),
    path("metrics", metrics),
    path("admin/", admin.site.urls),
    path("", include("memories.views.urls")),
    path("", include("sessions_app.views.urls")),
]
