"""What the page says of a hit: where it is, which page has it, and what erasing it does."""

from dataclasses import dataclass
from datetime import datetime
from urllib.parse import urlencode

from django.urls import reverse

from memories.models import Channel, Notebook, State
from memories.text.literal import Words
from sessions_app.actions.erasing_found import goes_whole
from sessions_app.models import Role
from sessions_app.recall.everywhere import Hit, Place

MOST_LINES = 8
LINES_GO = "These lines are removed, and the rest stays."
FATES = {
    Place.MEMORY: "Forgotten in every version. Messages that tell of it are hidden from agents.",
    Place.VERSION: "Forgotten. The current one stays.",
    Place.EVIDENCE: "These words are removed. The memory stays.",
    Place.MESSAGE: "The whole message becomes “[redacted]”, for every member.",
    Place.TITLE: "The conversation loses its title.",
    Place.SUMMARY: "Written anew, from the messages that remain.",
    Place.TASK: LINES_GO,
    Place.FILE: LINES_GO,
    Place.INSTRUCTIONS: LINES_GO,
}


@dataclass(frozen=True)
class Shown:
    hit: Hit
    pieces: list[tuple[str, bool]]
    url: str
    where: list[str]
    at: datetime
    fate: str


def show(hit: Hit, words: Words) -> Shown:
    url, where = _locate(hit)
    # Lines that would be removed are each shown, however far apart.
    lines = hit.text.split("\n") if hit.by_line else [hit.text]
    pieces = [
        piece for line in lines[:MOST_LINES] for piece in (*words.excerpt(line), ("\n", False))
    ]
    if more := len(lines[MOST_LINES:]):
        pieces += [(f"… and {more:,} more", False)] * 2
    at = getattr(hit.row, "updated_at", hit.row.created_at)
    return Shown(hit, pieces[:-1], url, list(filter(None, where)), at, _fate(hit, words))


def _locate(hit: Hit) -> tuple[str, list[str]]:
    row = hit.row
    match hit.place:
        case Place.MEMORY:
            state = "" if row.state == State.ACTIVE else row.get_state_display()
            return reverse("memory", args=[row.pk]), [_whose(row.notebook), state]
        case Place.VERSION | Place.EVIDENCE:
            where = [_whose(row.memory.notebook), f"Version {row.version}"]
            return reverse("memory", args=[row.memory_id]), where
        case Place.MESSAGE:
            agent = row.agent.name if row.agent else "An agent"
            author = {Role.USER: row.author, Role.TOOL: f"A tool of {agent}"}.get(row.role, agent)
            hidden = "Hidden from agents" if row.withheld else ""
            return reverse("message", args=[row.pk]), [author, _room(row.channel), hidden]
        case Place.TITLE:
            return reverse("channel", args=[row.pk]), [row.account.user_id]
        case Place.SUMMARY:
            url = reverse("agent-session", args=[row.agent_id, row.pk])
            return url, [row.agent.name, _room(row.channel)]
        case Place.CORE:
            url = _of_notebook(row.notebook, "agent-core", version=row.version)
            return url, [_whose(row.notebook), _versions(hit)]
        case Place.CANVAS:
            url = f"{reverse('channel-canvas', args=[row.channel_id])}?version={row.version}"
            return url, [_room(row.channel), _versions(hit)]
        case Place.TASK:
            url = reverse("agent-session", args=[row.notebook.agent_id, row.session_id])
            return url, [_whose(row.notebook), row.session.channel.label]
        case Place.FILE:
            return _of_notebook(row.notebook, "file", row.pk), [_whose(row.notebook), row.path]
        case Place.INSTRUCTIONS:
            return reverse("agent", args=[row.pk]), [row.name]


def _fate(hit: Hit, words: Words) -> str:
    if not hit.may_erase:
        return "Only whoever runs that channel can erase it."
    if hit.place == Place.FILE and goes_whole(hit.row, words):
        return "The whole file is deleted."
    if hit.place in FATES:
        return FATES[hit.place]
    deleted = "Each version that holds them is deleted."
    if hit.row.version < hit.row.latest:
        return f"{deleted} The current one stays."
    return f"{LINES_GO} {deleted}"


def _versions(hit: Hit) -> str:
    if hit.row.version < hit.row.latest:
        return f"{hit.versions} earlier version{'s' * (hit.versions > 1)}"
    return f"Current, and {hit.versions - 1} earlier" if hit.versions > 1 else "Current version"


def _whose(notebook: Notebook) -> str:
    return f"{notebook.agent}, for {notebook.user_id}" if notebook.user_id else notebook.agent.name


def _room(channel: Channel) -> str:
    name = f"DM {channel.label}" if channel.is_dm else channel.label
    return f"{name} ({channel.account.user_id})" if channel.account.user_id else name


def _of_notebook(notebook: Notebook, route: str, *ids: object, **query: object) -> str:
    asked = urlencode({"user_id": notebook.user_id, **query})
    return f"{reverse(route, args=[notebook.agent_id, *ids])}?{asked}"
