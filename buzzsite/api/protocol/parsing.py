from collections.abc import Mapping
from typing import IO, Any

from rest_framework.parsers import BaseParser

from memories import limits
from memories.text.json import parse_json


class BoundedJSONParser(BaseParser):
    media_type = "application/json"

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        return parse_json(stream.read(limits.REQUEST_BYTES + 1))
