"""Django's check of the Host header, for a server behind proxies and load balancers."""

from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest, HttpResponsePermanentRedirect
from django.middleware.common import CommonMiddleware

# Probes name each host by its address. Neither answer holds a link, or anything of a user's.
PROBES = ("/healthz", "/metrics")


class HostMiddleware(CommonMiddleware):
    def process_request(self, request: HttpRequest) -> HttpResponsePermanentRedirect | None:
        if request.path_info in PROBES:
            return None
        public = urlsplit(settings.PUBLIC_URL)
        # Proxies often pass the name on without its port, which links and the CSRF check need.
        if public.hostname and request.META.get("HTTP_HOST") == public.hostname:
            request.META["HTTP_HOST"] = public.netloc
        return super().process_request(request)
