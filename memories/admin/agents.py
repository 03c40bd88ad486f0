from django.contrib import admin
from django.http import HttpRequest

from memories.access import Actor
from memories.actions.agents import configure_agent, create_agent, retire_agent
from memories.admin.forms import ActionForm, TextField, VersionedForm
from memories.admin.writing import ActionAdmin
from memories.models import Agent, Owner


class AgentFields(ActionForm):
    instructions = TextField(required=False, help_text="The start of every prompt.")
    learning_instructions = TextField(required=False, help_text="For the model that learns.")


class AddAgent(AgentFields):
    model_fields = ("owner", "name", *Agent.SETTINGS)

    def prepare(self) -> None:
        assert self.actor.owner
        self.initial.setdefault("owner", self.actor.owner.pk)
        self.offer("owner", Owner.objects.order_by("username"), owner="pk", label=str)

    def perform(self) -> Agent:
        return create_agent(actor=self.actor, **self.cleaned_data)


class ChangeAgent(AgentFields, VersionedForm):
    model_fields = ("name", *Agent.SETTINGS)

    def prepare(self) -> None:
        self.initial["instructions"] = self.instance.instructions
        self.initial["learning_instructions"] = self.instance.learning_instructions

    def perform(self) -> Agent:
        version = self.cleaned_data["version"]
        return configure_agent(
            actor=self.actor, agent=self.instance, version=version, **self.changes()
        )


@admin.register(Agent)
class AgentAdmin(ActionAdmin):
    owner_path = "owner"
    texts = ("instructions", "learning_instructions")
    add_form, change_form = AddAgent, ChangeAgent
    erase_verb, erased_verb = "Retire", "Retired"
    consequences = (
        "Its tokens are revoked, and its memories, files, DMs and "
        "keys are destroyed. Its name stays in this list and in shared channels' history."
    )
    list_display = ["name", "model", "created_at", "retired_at"]
    list_filter = [("retired_at", admin.EmptyFieldListFilter), "review_learned"]
    search_fields = ["name", "model"]
    ordering = ["owner__username", "name"]

    def is_editable(self, row: Agent) -> bool:
        return row.retired_at is None and super().is_editable(row)

    def obstacle(self, request: HttpRequest, row: Agent) -> str:
        return "That agent is retired already. Its row stays, to name it." if row.retired_at else ""

    def describe(self, request: HttpRequest, row: Agent) -> str:
        return f"{row}, of {row.owner}"

    def erase(self, actor: Actor, row: Agent) -> None:
        retire_agent(actor=actor, agent=row)
