"""The forms that the Agents and Chat pages share."""

from typing import Any

from django import forms

from buzzsite.pages.page import ExactText


class VersionedForm(forms.Form):
    """Carries the version that its page was drawn from."""

    version = forms.IntegerField(widget=forms.HiddenInput, min_value=0)
    overtaken = False

    def catch_up(self, current: int) -> None:
        """Once the page has shown what changed meanwhile, saving again is meant to replace it."""
        if getattr(self, "cleaned_data", {}).get("version", current) != current:
            self.overtaken = True
            self.data = self.data.copy()  # type: ignore[attr-defined]
            self.data["version"] = str(current)


class DocumentForm(VersionedForm):
    text = ExactText(rows=12, required=False)
    allow_empty = forms.BooleanField(label="I mean to empty it", required=False)

    def clean(self) -> None:
        asked = self.cleaned_data
        if "text" in asked and not asked["text"].strip() and not asked.get("allow_empty"):
            self.add_error("text", "It is empty. Write something, or tick the box below.")


class RestoreForm(VersionedForm):
    restore = forms.IntegerField(min_value=1, max_value=2**31 - 1)


class ConfirmForm(forms.Form):
    """For what cannot be undone. With a `name`, it has to be typed."""

    def __init__(self, *args: Any, name: str = "", **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.name = name.strip()
        if name:
            widget = forms.TextInput({"autocomplete": "off", "autocapitalize": "off"})
            self.fields["name"] = forms.CharField(label=f"Type “{name}” to go ahead", widget=widget)

    def clean_name(self) -> str:
        if self.cleaned_data["name"] != self.name:
            raise forms.ValidationError("That is not the name.")
        return self.name
