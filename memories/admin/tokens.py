from typing import Any
from uuid import uuid4

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from memories.access import agents_of
from memories.actions.tokens import issue_token, revoke_token
from memories.admin.forms import ActionForm
from memories.admin.writing import ActionAdmin
from memories.models import Token


class AddToken(ActionForm):
    """For oneself alone: another owner's token would read their text with no entry in their log."""

    once = forms.UUIDField(required=False, initial=uuid4, widget=forms.HiddenInput)
    model_fields = ("agent", "user_id", "label")

    def prepare(self) -> None:
        assert self.actor.owner
        field: Any = self.fields["agent"]
        field.queryset, field.empty_label = agents_of(self.actor.owner), "None: an owner token"
        if self.refusal:
            self.retype(once=uuid4())

    def perform(self) -> Token:
        assert self.actor.owner
        token, secret = issue_token(actor=self.actor, owner=self.actor.owner, **self.cleaned_data)
        token.secret = secret  # type: ignore[attr-defined]
        return token


@admin.register(Token)
class TokenAdmin(ActionAdmin):
    owner_path = "owner"
    related = ("agent",)
    add_form = AddToken
    list_display = ["__str__", "agent", "user_id", "label", "last_used_at", "revoked_at"]
    list_filter = [("revoked_at", admin.EmptyFieldListFilter), "last_used_at"]
    search_fields = ["hint", "label", "agent__name", "user_id"]
    ordering = ["-created_at"]
    actions = ["revoke_selected"]

    def response_add(self, request: HttpRequest, obj: Any, *_: Any, **__: Any) -> HttpResponse:
        # A page, not a message: messages travel in a cookie.
        context = {**self.admin_site.each_context(request), "title": "New token", "token": obj}
        return TemplateResponse(request, "admin/new_token.html", context)

    @admin.action(description="Revoke selected tokens", permissions=["act"])
    def revoke_selected(self, request: HttpRequest, rows: QuerySet[Token]) -> None:
        rows = rows.filter(revoked_at=None)
        self.act_on(request, rows, lambda by, row: revoke_token(actor=by, token=row), "Revoked")
