"""First start, sign-in, the password and the account's own settings."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm, UsernameField
from django.contrib.auth.password_validation import validate_password
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from buzzsite.pages.page import PageRequest, page, refusals_on
from memories.actions.accounts import (
    check_setup_code,
    set_archiving,
    set_up_first_owner,
    setup_code,
)
from memories.errors import NotFound
from memories.models import Owner

PASSWORD_HELP = "At least 8 characters, not all digits, and not a common password."


def new_password(label: str, help_text: str = "") -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": "new-password"})
    return forms.CharField(label=label, help_text=help_text, strip=False, widget=widget)


class SetupForm(forms.Form):
    username = UsernameField(
        max_length=150,
        validators=[Owner.username_validator],
        widget=forms.TextInput({"autofocus": True}),
    )
    password1 = new_password("Password", PASSWORD_HELP)
    password2 = new_password("Password again")

    def clean_password1(self) -> str:
        password = self.cleaned_data["password1"]
        validate_password(password, Owner(username=self.cleaned_data.get("username", "")))
        return password

    def clean_password2(self) -> str:
        if self.cleaned_data["password2"] != self.data.get("password1"):
            raise forms.ValidationError("The two passwords differ.")
        return self.cleaned_data["password2"]


class PasswordForm(PasswordChangeForm):
    new_password1 = new_password("New password", PASSWORD_HELP)
    new_password2 = new_password("New password again")


class SignIn(LoginView):
    template_name = "accounts/login.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(**context, first_start=setup_code() is not None)


@never_cache
@sensitive_post_parameters()
def setup(request: HttpRequest, code: str) -> HttpResponse:
    form = SetupForm(request.POST if request.method == "POST" else None)
    try:
        check_setup_code(code)
        if form.is_valid():
            with refusals_on(form):
                username, password = form.cleaned_data["username"], form.cleaned_data["password1"]
                owner = set_up_first_owner(code=code, username=username, password=password)
                login(request, owner, backend="django.contrib.auth.backends.ModelBackend")
                return redirect("knowledge")
    except NotFound:
        return render(request, "accounts/setup_spent.html", status=404)
    return render(request, "accounts/setup.html", {"form": form})


@page
def account(request: PageRequest) -> HttpResponse:
    if request.method == "POST":
        wanted = "archive_stale" in request.POST
        set_archiving(actor=request.actor, owner=request.owner, archive_stale=wanted)
        messages.success(request, "Saved.")
        return redirect("account")
    return render(request, "accounts/account.html", {"stale_days": settings.STALE_DAYS})


@page
@sensitive_post_parameters()
def change_password(request: PageRequest) -> HttpResponse:
    form = PasswordForm(request.owner, request.posted)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is changed, and other browsers are signed out.")
        return redirect("account")
    return render(request, "accounts/password.html", {"form": form})
