"""The filters that every list of owners' records has."""

from typing import Any

from django.contrib import admin
from django.contrib.admin.options import IncorrectLookupParameters
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest

from memories.models import Agent, Owner

# A longer list is of no use. The search box finds the rest by name.
MOST_LISTED = 50


class WhoseFilter(admin.SimpleListFilter):
    title = "owner"
    parameter_name = "whose"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        self.owner_path = model_admin.owner_path
        others = Owner.objects.filter(erased_at=None).exclude(pk=request.user.pk or 0)
        named = others.order_by("username").values_list("pk", "username")[:MOST_LISTED]
        return [("mine", "Mine"), ("others", "Other owners'"), *((str(pk), n) for pk, n in named)]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return _of_owner(queryset, self.owner_path, request)


class AgentFilter(admin.SimpleListFilter):
    title = "agent"
    parameter_name = "of_agent"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        self.agent_path = model_admin.owner_path.removesuffix("__owner")
        agents = _of_owner(Agent.objects.filter(retired_at=None), "owner", request)
        named = agents.order_by("owner__username", "name").values_list(
            "pk", "owner__username", "name"
        )
        return [(str(pk), f"{owner}: {name}") for pk, owner, name in named[:MOST_LISTED]]

    def has_output(self) -> bool:
        """Django ignores a filter that has none, and an ignored filter would widen an action."""
        return bool(self.lookup_choices or self.value())

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        try:
            return queryset.filter(**{self.agent_path: self.value()}) if self.value() else queryset
        except ValidationError:
            raise IncorrectLookupParameters from None


def _of_owner(rows: QuerySet[Any], path: str, request: HttpRequest) -> QuerySet[Any]:
    match request.GET.get(WhoseFilter.parameter_name):
        case None | "":
            return rows
        case "mine":
            return rows.filter(**{path: request.user})
        case "others":
            return rows.exclude(**{path: request.user})
        case pk if pk.isascii() and pk.isdigit():
            return rows.filter(**{path: pk[:18]})
    raise IncorrectLookupParameters
