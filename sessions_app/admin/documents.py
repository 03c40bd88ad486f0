from django import forms
from django.contrib import admin

from memories.access import Actor
from memories.admin.documents import DocumentAdmin, DocumentForm
from memories.admin.forms import ActionForm, TextField, VersionedForm
from memories.admin.viewing import column
from memories.admin.writing import ActionAdmin
from memories.errors import Conflict, Stale
from sessions_app.actions.canvas import write_canvas
from sessions_app.actions.workspace import delete_file, write_file
from sessions_app.models import CanvasVersion, WorkspaceFile


class AddCanvas(ActionForm):
    text = TextField(help_text="Every member of the channel sees it.")
    model_fields = ("channel",)

    def prepare(self) -> None:
        self.offer_channels()

    def perform(self) -> CanvasVersion:
        if self.cleaned_data["channel"].canvas_versions.exists():
            raise Conflict("This channel has a canvas. Edit its newest version.", field="channel")
        return write_canvas(actor=self.actor, version=0, **self.cleaned_data)


class ChangeCanvas(DocumentForm):
    def current_version(self) -> int:
        return self.instance.channel.canvas_versions.only("version", "channel").first().version

    def perform(self) -> CanvasVersion:
        return write_canvas(actor=self.actor, channel=self.instance.channel, **self.cleaned_data)


@admin.register(CanvasVersion)
class CanvasAdmin(DocumentAdmin):
    owner_path = "channel__account__owner"
    add_form, change_form = AddCanvas, ChangeCanvas
    list_display = ["__str__", "channel", "version", "created_at"]
    search_fields = ["channel__name"]


class AddFile(ActionForm):
    path = forms.CharField(help_text="Such as notes/plan.md")
    text = TextField()
    model_fields = ("notebook",)

    def prepare(self) -> None:
        self.offer_notebooks()

    def perform(self) -> WorkspaceFile:
        try:
            return write_file(actor=self.actor, version=0, **self.cleaned_data)[0]
        except Stale:
            raise Conflict("The notebook has a file at this path.", field="path") from None


class ChangeFile(VersionedForm):
    path = forms.CharField(disabled=True, strip=False)
    text = TextField()
    field_order = ["path", "text"]

    def prepare(self) -> None:
        self.initial.update(path=self.instance.path, text=self.instance.text)

    def perform(self) -> WorkspaceFile:
        if "text" not in self.changed_data:
            return self.instance
        return write_file(actor=self.actor, notebook=self.instance.notebook, **self.cleaned_data)[0]


@admin.register(WorkspaceFile)
class FileAdmin(ActionAdmin):
    owner_path = "notebook__agent__owner"
    texts = ("path", "text")
    related = ("notebook__account",)
    add_form, change_form = AddFile, ChangeFile
    consequences = "A file keeps no earlier versions, so this cannot be undone."
    list_display = [
        "__str__",
        column("notebook__agent__name", "agent"),
        column("notebook__account__user_id", "end user"),
        "version",
        "updated_at",
    ]
    list_filter = ["updated_at"]
    search_fields = ["notebook__agent__name", "notebook__account__user_id"]
    ordering = ["-updated_at"]

    def erase(self, actor: Actor, row: WorkspaceFile) -> None:
        delete_file(actor=actor, notebook=row.notebook, path=row.path)
