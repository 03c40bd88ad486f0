"""Small pieces of markup that many pages use."""

import re
from contextlib import suppress
from datetime import datetime
from functools import cache

from django import template
from django.db.models import Model
from django.templatetags.static import static
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.text import Truncator

from buzzsite.pages.chat.markdown import render_markdown, without_marks
from buzzsite.pages.outcome import counted
from memories.errors import Unreadable
from memories.sealing.search_words import seal_words
from sessions_app.models import Message, Session

register = template.Library()
register.filter("markdown", render_markdown)

EXCERPT_CHARS = 600
UNITS = (("year", 365 * 86400), ("day", 86400), ("hour", 3600), ("minute", 60))


@register.simple_tag
@cache
def icon(name: str) -> SafeString:
    sprite = static("icons.svg")
    return format_html(
        '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', sprite, name
    )


@register.simple_tag(takes_context=True)
def nav_link(
    context: template.RequestContext, href: str, label: str, picture: str, unless: str = ""
) -> SafeString:
    path = context.request.path
    here = path.startswith(href) and path != unless
    return format_html(
        '<a href="{}" aria-current="{}">{}<span>{}</span></a>',
        href,
        "page" if here else "false",
        icon(picture),
        label,
    )


@register.filter
def ago(moment: datetime) -> SafeString:
    """Such as "3 days ago", with the exact time as its tooltip."""
    seconds = (timezone.now() - moment).total_seconds()
    words = "just now"
    for unit, length in UNITS:
        if (count := int(seconds // length)) > 0:
            words = f"{count} {unit}{'s' * (count > 1)} ago"
            break
    exact = timezone.localtime(moment).strftime("%d %b %Y, %H:%M %Z")
    return format_html('<time datetime="{}" title="{}">{}</time>', moment.isoformat(), exact, words)


@register.filter
def has_passed(moment: datetime) -> bool:
    return moment <= timezone.now()


@register.filter
def excerpt(row: Model, attribute: str = "text") -> str:
    """The start of a sealed text. A damaged one says so, and spares the rest of its page."""
    try:
        text = getattr(row, attribute)
    except Unreadable:
        return format_html('<span class="badge danger">{}</span>', "Damaged: cannot be read")
    return _start_of(text)


@register.filter
def gist(reply: Message) -> str:
    start = excerpt(reply, "content")
    return start if isinstance(start, SafeString) else without_marks(start) or start


@register.simple_tag
def evidence_in(message: str, evidence: str) -> SafeString:
    """The words that a memory was learned from, marked, with some of what surrounds them."""
    before, found, after = message.partition(evidence) if evidence else (message, "", "")
    if not found:
        return format_html("{}", _start_of(message))
    if len(before) > EXCERPT_CHARS:
        before = f"…{before[-EXCERPT_CHARS:]}"
    return format_html("{}<mark>{}</mark>{}", before, _start_of(found), _start_of(after))


@register.simple_tag(takes_context=True)
def find_url(context: template.RequestContext, passage: str) -> str:
    """Find everywhere, searching for the longest stretch of it that is quoted as it was said."""
    stretch = max(re.split(r'["“”…\x00-\x1f\x7f]|\[credential\]', passage), key=len)
    return f"{reverse('find')}?q={seal_words(context.request, f'“{stretch[:200]}”')}"


@register.filter
def place(session: Session) -> str:
    """Where it is. A thread is named by its `opening`, if the view has given it one."""
    where = f"DM {session.channel}" if session.channel.is_dm else str(session.channel)
    if opening := getattr(session, "opening", None):
        with suppress(Unreadable):
            return f"{where}: “{Truncator(' '.join(opening.content[:200].split())).chars(60)}”"
    return f"a thread of {where}" if session.thread else where


@register.filter
def memories(count: int) -> str:
    return counted(count)


def _start_of(text: str) -> str:
    return text if len(text) <= EXCERPT_CHARS else f"{text[:EXCERPT_CHARS]}…"
