from django.contrib import admin
from django.http import HttpRequest

from memories.access import Actor
from memories.actions.core import write_core
from memories.actions.notebooks import erase_user
from memories.admin.documents import DocumentAdmin, DocumentForm
from memories.admin.forms import ActionForm, TextField
from memories.admin.viewing import RecordAdmin, column
from memories.admin.writing import ActionAdmin
from memories.errors import Conflict
from memories.models import Account, CoreVersion, Notebook


@admin.register(Account)
class AccountAdmin(RecordAdmin):
    owner_path = "owner"
    list_display = ["__str__", "user_id", "created_at"]
    list_filter = ["created_at"]
    search_fields = ["user_id"]
    ordering = ["owner__username", "user_id"]


@admin.register(Notebook)
class NotebookAdmin(ActionAdmin):
    owner_path = "agent__owner"
    related = ("account",)
    erase_verb, erased_verb = "Erase", "Erased"
    consequences = (
        "This erases an end user: their memories, files, channels, sessions and keys, "
        "and their words in shared rooms."
    )
    list_display = ["__str__", "agent", column("account__user_id", "end user"), "created_at"]
    list_filter = ["master_id", "created_at"]
    search_fields = ["agent__name", "account__user_id"]
    ordering = ["-created_at"]

    def obstacle(self, request: HttpRequest, row: Notebook) -> str:
        return "" if row.user_id else "An owner's own notebook goes only when its agent is retired."

    def describe(self, request: HttpRequest, row: Notebook) -> str:
        return f"{row.user_id}, an end user of {row.agent.owner}'s {row.agent}"

    def erase(self, actor: Actor, row: Notebook) -> None:
        erase_user(actor=actor, notebook=row)


class AddCore(ActionForm):
    text = TextField(help_text="It reaches every turn, whoever is speaking.")
    model_fields = ("notebook",)

    def prepare(self) -> None:
        self.offer_notebooks()

    def perform(self) -> CoreVersion:
        if self.cleaned_data["notebook"].core_versions.exists():
            raise Conflict("This notebook has a core. Edit its newest version.", field="notebook")
        return write_core(actor=self.actor, version=0, **self.cleaned_data)


class ChangeCore(DocumentForm):
    def prepare(self) -> None:
        super().prepare()
        self.fields["text"].help_text += " It reaches every turn, whoever is speaking."

    def current_version(self) -> int:
        return self.instance.notebook.core_versions.only("version", "notebook").first().version

    def perform(self) -> CoreVersion:
        return write_core(actor=self.actor, notebook=self.instance.notebook, **self.cleaned_data)


@admin.register(CoreVersion)
class CoreAdmin(DocumentAdmin):
    owner_path = "notebook__agent__owner"
    related = ("notebook__account",)
    add_form, change_form = AddCore, ChangeCore
    list_display = [
        "__str__",
        column("notebook__agent__name", "agent"),
        column("notebook__account__user_id", "end user"),
        "version",
        "created_at",
    ]
    search_fields = ["notebook__agent__name", "notebook__account__user_id"]
