"""The filters that listing, searching and forgetting memories share."""

import json
from dataclasses import fields
from typing import Any

from rest_framework import serializers

from buzzsite.api.protocol.fields import Text, optional
from memories.access import find_channel
from memories.models import Kind, Notebook, Scope
from memories.recall.filtering import Filter

SAME_METADATA = "Each of these keys must have an equal value."


class EncodedObject(Text):
    """A JSON object, in a query string."""

    def to_internal_value(self, data: Any) -> Any:
        try:
            value = json.loads(data)
        except (ValueError, RecursionError):
            value = None
        if not isinstance(value, dict):
            raise serializers.ValidationError('Send a JSON object, such as {"plan": "pro"}.')
        return value


class Filters(serializers.Serializer):
    kind = serializers.ChoiceField(Kind.choices, required=False)
    app = Text(required=False)
    for_end_users = serializers.BooleanField(required=False)
    topics = optional(serializers.ListField, "It must have all of these.", child=Text())
    metadata = optional(serializers.DictField, SAME_METADATA)
    created_after = serializers.DateTimeField(required=False)
    created_before = serializers.DateTimeField(required=False)
    observed_after = serializers.DateTimeField(required=False)
    observed_before = serializers.DateTimeField(required=False)


class PlaceFilters(Filters):
    scope = serializers.ChoiceField(Scope.choices, required=False)
    channel = optional(Text, "A channel's id.")


def read_filter(notebook: Notebook, asked: dict[str, Any]) -> Filter:
    conditions = {each.name: asked[each.name] for each in fields(Filter) if each.name in asked}
    if "channel" in conditions:
        conditions["channel"] = find_channel(notebook, conditions["channel"])
    return Filter(**conditions)
