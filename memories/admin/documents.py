"""What the admins of core and canvases share: saving any version writes it as the newest."""

from django import forms

from memories.admin.forms import TextField, VersionedForm
from memories.admin.writing import ActionAdmin


class DocumentForm(VersionedForm):
    text = TextField(required=False, help_text="Saving writes this as the newest version.")
    allow_empty = forms.BooleanField(required=False, help_text="Tick this to save an empty text.")
    field_order = ["text", "allow_empty"]

    def prepare(self) -> None:
        self.initial["text"] = self.instance.text


class DocumentAdmin(ActionAdmin):
    texts = ("text",)
    ordering = ["-created_at"]
    list_filter = ["created_at"]
