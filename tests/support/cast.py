"""Everybody in the permission table, and the things that they try to reach."""

from dataclasses import dataclass, field
from urllib.parse import urlencode

from django.contrib.auth.models import Permission
from django.db import connection, transaction
from django.test import Client

from memories.models import Agent, Channel, CoreVersion, Memory, Notebook, Owner, Token
from sessions_app.models import CanvasVersion, Message, Session, TaskNote, Trace, WorkspaceFile
from tests.support.api import Api, Chat, run_worker

# Each text holds the mark of whose it is.
MARKS = {"owner": "aardvark", "ada": "bittern", "bo": "caribou", "room": "dugong"}

ACCOUNT_PATHS = {
    Notebook: "account",
    Memory: "account",
    Channel: "account",
    **dict.fromkeys([CoreVersion, WorkspaceFile, TaskNote, Trace], "notebook__account"),
    **dict.fromkeys([Message, Session, CanvasVersion], "channel__account"),
    **dict.fromkeys([Channel.agents.through, Channel.people.through], "channel__account"),
}


@dataclass
class Person:
    name: str
    # An owner's name, and an end user's id or None for all that is the owner's.
    home: tuple[str, str | None]
    secret: str = ""
    session: str = ""
    client: Client = field(default_factory=Client)

    def owns(self, account):
        return account[0] == self.home[0] and self.home[1] in (None, account[1])


@dataclass
class Outcome:
    response: object
    seen: set[str]
    changed: set[tuple[str, str]]

    @property
    def status(self):
        return self.response.status_code

    @property
    def must_sign_in(self):
        return self.status == 401 or "/login/?next=" in self.response.get("Location", "")


class Cast:
    """Every account has an agent called scout, so that a name alone leads to nobody else's."""

    def __init__(self, owner, teammate, stranger):
        clerk, auditor = (Owner.objects.create_user(n, is_staff=True) for n in ("clerk", "auditor"))
        clerk.user_permissions.set(Permission.objects.exclude(codename="access_others_text"))
        auditor.user_permissions.set(Permission.objects.all())
        agent = Api(owner, "scout")
        self.people = [
            *map(_signed_in, (owner, teammate, stranger, clerk, auditor)),
            Person("agent", ("owner", None), agent.secret),
            *(Person(n, ("owner", n), Api(owner, "scout", bound=n).secret) for n in ("ada", "bo")),
            Person("nobody", ("", ""), "bz_unknown", "unknown"),
        ]
        shared = _room(agent, teammate)
        self.things = {
            name: _notebook(agent if name == "owner" else agent.for_user(name), MARKS[name])
            | shared
            for name in ("owner", "ada", "bo")
        }
        run_worker()
        self._before = _stored()

    def attempt(self, send):
        """Make a request, note what it showed and whose rows it changed, and take it back."""
        statements = []

        def note(execute, sql, *rest):
            statements.append(sql.split(None, 1)[0])
            return execute(sql, *rest)

        with transaction.atomic():
            with connection.execute_wrapper(note):
                response = send()
                body = response.getvalue().decode().lower()
            wrote = {"INSERT", "UPDATE", "DELETE"}.intersection(statements)
            changed = {row[:2] for row in self._before ^ _stored()} if wrote else set()
            transaction.set_rollback(True)
        return Outcome(response, {name for name, mark in MARKS.items() if mark in body}, changed)


def with_query(path, **query):
    query = urlencode({name: value for name, value in query.items() if value})
    return f"{path}{'&' if '?' in path else '?'}{query}" if query else path


def _signed_in(owner):
    Api(owner, "scout")
    browser = Client()
    browser.force_login(owner, backend="django.contrib.auth.backends.ModelBackend")
    return Person(
        owner.username, (owner.username, None), Api(owner).secret, browser.session.session_key
    )


def _notebook(api, mark):
    memory = api.save(f"The {mark} lives upstairs.", pinned=True)["id"]
    api.patch(f"memories/{memory}/", {"text": f"The {mark} lives downstairs."})
    outdated = api.save(f"The {mark} lodges next door.")["id"]
    api.patch(f"memories/{outdated}/", {"outdated_by": memory})
    for text in (f"Core of the {mark}", f"New core of the {mark}"):
        api.put("core/", {"text": text})
    api.put("workspace/plan.md", {"text": f"Plan of the {mark}"})
    chat, sibling = api.chat("dm", kind="dm"), api.chat("side")
    api.put(f"{sibling.path}task/", {"text": f"Feed the {mark}"})
    api.put(f"channels/{chat.channel}/canvas/", {"text": f"Canvas of the {mark}"})
    message = chat.say(f"Where is the {mark}?")
    trace = chat.context()["trace"]
    chat.tool("camera", f"A picture of the {mark}")
    reply = chat.reply(f"The {mark} is downstairs.")
    notebook = api.notebook
    return {
        "notebook": notebook.pk,
        "memory": memory,
        "outdated": outdated,
        "file": notebook.files.get().pk,
        "channel": chat.channel,
        "session": chat.id,
        "sibling": sibling.id,
        "message": message,
        "trace": trace,
        "reply": reply,
        "question": chat.say(f"And what does the {mark} eat?"),
    }


def _room(agent, teammate):
    """What is said there is every member's, but the reply draws on the owner's private things."""
    room, mark = agent.chat("team"), MARKS["room"]
    Api(agent.owner).put(f"channels/{room.channel}/people/teammate/")
    Api(teammate).put(f"channels/{room.channel}/agents/scout/")
    Chat(Api(teammate, "scout"), room.channel)
    agent.save(f"The {MARKS['owner']} is a surprise.", pinned=True)
    agent.put(f"channels/{room.channel}/canvas/", {"text": f"Canvas of the {mark}"})
    message = room.say(f"Who has seen the {mark}?", speaker="owner")
    trace = room.context()["trace"]
    room.tool("mail", f"A letter from the {MARKS['owner']}")
    return {
        "agent": agent.agent.pk,
        "token": agent.token.pk,
        "teammate": teammate.pk,
        "room": room.channel,
        "room_session": room.id,
        "room_message": message,
        "room_trace": trace,
        "room_reply": room.reply(f"Nobody has seen the {mark}."),
    }


def _stored():
    """Every row that matters, each led by the owner and end user whose it is."""
    rows = set()
    for model, path in ACCOUNT_PATHS.items():
        columns = [column.attname for column in model._meta.concrete_fields]
        # A guest agent's session and membership are its own owner's, in whoever's room.
        whose = "agent" if model in (Session, Channel.agents.through) else path
        found = model.objects.values_list(f"{whose}__owner__username", f"{path}__user_id", *columns)
        rows |= {(owner, user_id, repr(rest)) for owner, user_id, *rest in found}
    for found in (
        Agent.objects.values_list("owner__username", "pk", "version", "retired_at"),
        Token.objects.values_list("owner__username", "pk", "revoked_at"),
        Owner.objects.values_list("username", "password", "archive_stale", "memory_cap"),
    ):
        rows |= {(owner, "", repr(rest)) for owner, *rest in found}
    return rows
