"""Serializers that take only what the schema says, where DRF's would coerce or ignore."""

from copy import copy, deepcopy
from typing import Any

from rest_framework import serializers
from rest_framework.fields import empty

from buzzsite.callers.naming import HOW_TO_NAME, names_a_user


class Text(serializers.CharField):
    """A string, exactly as sent. The actions check its size, so all paths give one answer."""

    default_error_messages = {"blank": "Text must not be empty.", "invalid": "Send a string."}

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(trim_whitespace=False, **kwargs)
        # The parser has refused these already, and DRF's check walks each character in Python.
        self.validators = [v for v in self.validators if "Prohibit" not in type(v).__name__]

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        return data


class Body(serializers.Serializer):
    """Refuses an unknown field: a `user_id` ignored in a body would misfile a memory."""

    # Fields of the reply, which a client may send back with its changes.
    ignored: tuple[str, ...] = ()

    def get_fields(self) -> dict[str, serializers.Field]:
        """DRF builds each anew, sent or not, which costs a search as much as its ranking does."""
        sent = getattr(self, "initial_data", None)
        return {
            name: deepcopy(field) if isinstance(field, serializers.BaseSerializer) else copy(field)
            for name, field in self._declared_fields.items()
            if not isinstance(sent, dict)
            or name in sent
            or field.required
            or field.default is not empty
        }

    def to_internal_value(self, data: Any) -> Any:
        for name in data if isinstance(data, dict) else ():
            if name not in self.fields and name not in self.ignored:
                where = " It goes in the query string." if name == "agent" else ""
                where = f" {HOW_TO_NAME}" if names_a_user(name) else where
                raise serializers.ValidationError({name[:100]: f"There is no such field.{where}"})
        return super().to_internal_value(data)


def optional(field: type[serializers.Field], help_text: str, **kwargs: Any) -> Any:
    return field(required=False, help_text=help_text, **kwargs)
