"""What the admins of core and canvases share: saving any version writes it as the newest."""

from typing import Any

from django import forms

from memories.admin.forms import UNCHANGED, TextField, VersionedForm
from memories.admin.writing import ActionAdmin


class DocumentForm(VersionedForm):
    text = TextField(required=False, help_text="Saving writes this as the newest version.")
    allow_empty = forms.BooleanField(required=False, help_text="Tick this to save an empty text.")
    field_order = ["text", "allow_empty"]

    def prepare(self) -> None:
        self.initial["text"] = self.instance.text

    def outcome(self, row: Any) -> str:
        is_new = row.version > self.cleaned_data["version"]
        return f"Saved as version {row.version}." if is_new else UNCHANGED


class DocumentAdmin(ActionAdmin):
    texts = ("text",)
    ordering = ["-created_at"]
    list_filter = ["created_at"]
