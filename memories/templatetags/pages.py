"""Small pieces of markup that many pages use."""

from datetime import datetime
from functools import cache

from django import template
from django.templatetags.static import static
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString

register = template.Library()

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
