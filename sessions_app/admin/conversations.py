from collections.abc import Iterable
from typing import Any

from django.contrib import admin
from django.contrib.admin.utils import model_ngettext
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from memories.access import Actor
from memories.actions.bulk import forget_all
from memories.actions.notebooks import peek_notebook
from memories.admin.forms import ActionForm, TextField
from memories.admin.searching import TextSearchAdmin
from memories.admin.viewing import RecordAdmin, actor_of, column
from memories.admin.writing import NEEDS_PERMISSION, ActionAdmin
from memories.errors import Refusal
from memories.models import Memory, Owner, Source
from sessions_app.actions.forgetting.withhold import redact_message
from sessions_app.actions.sessions import reset_session
from sessions_app.actions.task_notes import write_task
from sessions_app.models import Handover, Message, Participant, Session, TaskNote


@admin.register(Message)
class MessageAdmin(TextSearchAdmin, ActionAdmin):
    keyed_by = "channel"
    owner_path = "agent__owner"
    texts = ("content", "details")
    related = ("channel__account__owner",)
    list_display = ["__str__", "channel", "role", "speaker", "learning", "received_at"]
    list_filter = ["role", "learning", "failure", "withheld", "redacted", "received_at"]
    search_fields = ["channel__name", "agent__name", "speaker"]
    search_help_text = "By text, id, owner, channel, agent or speaker."
    ordering = ["-received_at"]
    actions = ["redact_selected"]

    def owner_of(self, row: Message) -> Owner:
        """Not the channel's owner, who may not see the tool calls of a guest's agent."""
        return row.agent.owner if row.agent else row.channel.account.owner

    def check_reach(self, request: HttpRequest, rows: Iterable[Any]) -> None:
        """Unlike reading one, redacting it is for the channel's owner."""
        if not all(actor_of(request).acts_for(row.channel.account.owner_id) for row in rows):
            raise Refusal(NEEDS_PERMISSION, status=403)

    @admin.action(description="Redact selected messages, for good", permissions=["act"])
    def redact_selected(self, request: HttpRequest, rows: QuerySet[Message]) -> HttpResponse | None:
        actor, rows = actor_of(request), rows.filter(redacted=False)
        self.check_reach(request, rows)
        sources = Source.objects.filter(message_id__in=rows.values("pk"))
        taught = Memory.objects.filter(pk__in=sources.values("memory"), notebook__erased_at=None)
        if not request.user.has_perm("memories.access_others_text"):
            taught = taught.filter(account__owner=actor.owner)
        may_forget = request.user.has_perm("memories.delete_memory")
        if "post" not in request.POST:
            context = self.admin_site.each_context(request) | {
                "title": "Redact these messages?",
                "rows": rows,
                "taught": taught.select_related("notebook", "account__owner"),
                "may_forget": may_forget,
            }
            return TemplateResponse(request, "admin/redact.html", context)
        ticked = set(request.POST.getlist("forget")) if may_forget else set()
        if ids := [pk for pk in taught.values_list("pk", flat=True) if str(pk) in ticked]:
            count = forget_all(actor=actor, memories=taught.filter(pk__in=ids))
            self.message_user(request, f"Forgot {count} {model_ngettext(Memory._meta, count)}.")
        self.act_on(
            request, rows, lambda by, row: redact_message(actor=by, message=row), "Redacted"
        )
        return None


@admin.register(Session)
class SessionAdmin(ActionAdmin):
    owner_path = "agent__owner"
    texts = ("summary",)
    related = ("channel__account",)
    list_display = ["__str__", "agent", "channel", "thread", "updated_at"]
    list_filter = ["updated_at"]
    search_fields = ["agent__name", "channel__name", "thread"]
    ordering = ["-updated_at"]
    actions = ["reset_selected"]

    @admin.action(description="Start a new chat in selected sessions", permissions=["act"])
    def reset_selected(self, request: HttpRequest, rows: QuerySet[Session]) -> None:
        def reset(actor: Actor, session: Session) -> None:
            user_id = session.channel.account.user_id
            notebook = peek_notebook(actor=actor, agent=session.agent, user_id=user_id)
            reset_session(actor=actor, notebook=notebook, session=session)

        self.act_on(request, rows, reset, "Reset")


class ChangeTaskNote(ActionForm):
    text = TextField()

    def prepare(self) -> None:
        self.initial["text"] = self.instance.text

    def clean_text(self) -> str:
        if not self.cleaned_data["text"].strip():
            raise ValidationError("Text must not be empty. To end the task, delete the note.")
        return self.cleaned_data["text"]

    def perform(self) -> TaskNote:
        notebook, session = self.instance.notebook, self.instance.session
        write_task(actor=self.actor, notebook=notebook, session=session, **self.cleaned_data)
        return notebook.task_notes.get(session=session)


@admin.register(TaskNote)
class TaskNoteAdmin(ActionAdmin):
    owner_path = "notebook__agent__owner"
    texts = ("text",)
    related = ("notebook__account", "session__channel")
    change_form = ChangeTaskNote
    consequences = "The session goes on with no task."
    list_display = ["__str__", column("notebook__agent__name", "agent"), "session", "created_at"]
    list_filter = ["created_at"]
    search_fields = ["notebook__agent__name"]
    ordering = ["-created_at"]

    def erase(self, actor: Actor, row: TaskNote) -> None:
        write_task(actor=actor, notebook=row.notebook, session=row.session, text="")


@admin.register(Handover)
class HandoverAdmin(RecordAdmin):
    owner_path = "notebook__agent__owner"
    related = ("giver", "taker")
    list_display = ["__str__", "giver", "taker", "created_at"]
    list_filter = ["created_at"]


@admin.register(Participant)
class ParticipantAdmin(RecordAdmin):
    owner_path = "channel__account__owner"
    related = ("account__owner",)
    list_display = ["speaker", "channel", "account"]
    search_fields = ["speaker", "channel__name"]
    ordering = ["-id"]
