from typing import Any

from pydantic_core import to_json
from rest_framework.renderers import BaseRenderer


class JSONRenderer(BaseRenderer):
    """DRF's own calls back into Python for each id and time, which shows in a search."""

    media_type = "application/json"
    format = "json"
    charset = None

    def render(self, data: Any, *args: Any, **kwargs: Any) -> bytes:
        return b"" if data is None else to_json(data)
