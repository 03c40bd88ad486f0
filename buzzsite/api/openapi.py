"""The OpenAPI schema, and the page that shows it."""

from typing import Any

from csp.constants import UNSAFE_INLINE
from csp.decorators import csp_update
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.request import Request


class FormatInQuery(DefaultContentNegotiation):
    """Obeys `?format=`, which the settings turn off because an export has its own."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> Any:
        named = [each for each in renderers if each.format == request.query_params.get("format")]
        return super().select_renderer(request, named or renderers, format_suffix)


schema = SpectacularAPIView.as_view(content_negotiation_class=FormatInQuery)

# Swagger UI sets styles from its script.
page = csp_update({"style-src": ["'self'", UNSAFE_INLINE]})(
    SpectacularSwaggerSplitView.as_view(url_name="api-schema", template_name="api_docs.html")
)
