"""Reads JSON from outside: it refuses what could not be stored, and assumes no shape."""

import json
import math
from typing import Any

from memories import limits
from memories.errors import Invalid, TooLarge


def parse_json(body: bytes) -> Any:
    if len(body) > limits.REQUEST_BYTES:
        raise TooLarge(f"A request is limited to {limits.size_name(limits.REQUEST_BYTES)}.")
    try:
        data = json.loads(body, parse_float=_finite, parse_constant=_finite)
    except RecursionError:
        raise Invalid(f"JSON may be nested {limits.JSON_DEPTH} deep at most.") from None
    except ValueError as error:
        raise Invalid(f"The body is not valid JSON: {error}", code="malformed_json") from None
    if not isinstance(data, dict):
        raise Invalid("The body must be a JSON object.", code="malformed_json")
    for field, value in data.items():
        limits.check_characters(field, field=None)
        limits.check_nested(value, field=field, depth=2)
    return data


def as_object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_objects(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _finite(literal: str) -> float:
    if not math.isfinite(number := float(literal)):
        raise ValueError("a number is out of range")
    return number
