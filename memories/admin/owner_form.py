"""The form that changes an account. It asks before a lower cap archives anything."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth.forms import UserChangeForm

from memories.actions.manage_owners import past_cap
from memories.admin.forms import FreshForm


class ChangeOwner(FreshForm, UserChangeForm):
    # The cap that they have been warned of.
    agreed_cap = forms.IntegerField(required=False, widget=forms.HiddenInput)

    def clean(self) -> dict[str, Any] | None:
        cleaned = super().clean()
        if "memory_cap" in self.changed_data and "memory_cap" in self.cleaned_data:
            self._ask_about(self.cleaned_data["memory_cap"] or settings.MEMORY_CAP)
        return cleaned

    def _ask_about(self, cap: int) -> None:
        if cap == self.cleaned_data.get("agreed_cap"):
            return
        if not (excess := past_cap(self.instance, cap)):
            return
        self.data = self.data.copy()  # type: ignore[attr-defined]
        self.data["agreed_cap"] = str(cap)
        where = f" in {len(excess):,} accounts, counting end users'" if len(excess) > 1 else ""
        self.add_error(
            "memory_cap",
            f"Not saved yet: a cap of {cap:,} would archive {sum(excess):,} of their active "
            f"memories{where}. None would be erased. Save again to go ahead.",
        )
