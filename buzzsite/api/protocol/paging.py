"""Pages by the last row seen, so that writes between two requests skip and repeat nothing."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any, TypeVar
from uuid import UUID

from django.db.models import Model, Q, QuerySet
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from buzzsite.api.protocol.fields import Text, optional
from memories.errors import Invalid
from memories.limits import check_time

M = TypeVar("M", bound=Model)

PAGE_SIZE = 200


class PageQuery(serializers.Serializer):
    limit = serializers.IntegerField(min_value=1, max_value=1000, default=PAGE_SIZE)
    after = optional(Text, "Where the page starts. Follow `next` rather than set it.")


class SliceQuery(serializers.Serializer):
    limit = optional(serializers.IntegerField, "Default: all.", min_value=1, max_value=1000)
    after = optional(serializers.IntegerField, "Follow `next` rather than set it.", min_value=0)


def page(
    request: Request,
    rows: QuerySet[M],
    render: Callable[[Sequence[M]], list[Any]],
    *,
    by: str = "created_at",
    narrow: Callable[..., QuerySet[M]] = lambda rows, first: rows,
) -> Response:
    """Oldest first. `by` is `created_at` or an integer field.

    `narrow` filters in process, and is told how many it has to find.
    """
    query = PageQuery(data=request.query_params)
    query.is_valid(raise_exception=True)
    limit = query.validated_data["limit"]
    if after := query.validated_data.get("after"):
        value, pk = _read_cursor(after, by)
        rows = rows.filter(Q(**{f"{by}__gt": value}) | Q(pk__gt=pk), **{f"{by}__gte": value})
    found = list(narrow(rows.order_by(by, "pk"), first=limit + 1)[: limit + 1])
    following = None
    if len(found) > limit:
        last = found[limit - 1]
        cursor = f"{getattr(last, by)}_{last.pk}"
        following = replace_query_param(request.build_absolute_uri(), "after", cursor)
    return Response({"results": render(found[:limit]), "next": following})


def sliced(request: Request, results: list[Any]) -> Response:
    """For a short list that is read whole in any case."""
    query = SliceQuery(data=request.query_params)
    query.is_valid(raise_exception=True)
    start = query.validated_data.get("after", 0)
    end = start + query.validated_data.get("limit", len(results))
    following = replace_query_param(request.build_absolute_uri(), "after", end)
    return Response(
        {"results": results[start:end], "next": following if end < len(results) else None}
    )


def whole(results: list[Any]) -> Response:
    return Response({"results": results, "next": None})


def _read_cursor(cursor: str, by: str) -> tuple[datetime | int, UUID]:
    try:
        value, pk = cursor.split("_")
        if by != "created_at":
            return int(value), UUID(pk)
        moment = datetime.fromisoformat(value)
        check_time(moment, field="after")
        return moment.astimezone(), UUID(pk)
    except ValueError:
        raise Invalid("This is not a cursor that the server gave.", field="after") from None
