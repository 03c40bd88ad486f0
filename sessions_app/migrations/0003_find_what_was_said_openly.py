"""Give existing memories their origin. Where it cannot be told, a memory stays private."""

from django.db import migrations
from django.db.models import Exists, F, Min, OuterRef, Q


def mark_overheard(apps):
    """Only user messages: older tool results in a room may quote anything private."""
    turns = apps.get_model("sessions_app", "Message").objects.filter(role="user")
    guests = ~Q(agent__owner=F("channel__account__owner")) & Q(agent__isnull=False)
    turns.filter(Q(channel__shared=True) | guests).update(overheard=True)

    joined = (
        turns.filter(Q(by_person=False) | guests)
        .values_list("channel")
        .annotate(since=Min("received_at"))
    )
    # The log does not say which change let a person in, but they were there after the last.
    changes = apps.get_model("memories", "Activity").objects.filter(verb="changed_members")
    invited = [
        (pk, changes.filter(subject=pk).order_by("-at").values_list("at", flat=True).first())
        for pk in apps.get_model("memories", "Channel")
        .objects.filter(people__isnull=False)
        .values_list("pk", flat=True)
        .distinct()
    ]
    for channel, since in [*joined, *invited]:
        if since:
            turns.filter(channel=channel, received_at__gte=since).update(overheard=True)


def find_what_was_said_openly(apps, schema_editor):
    mark_overheard(apps)
    overheard = apps.get_model("sessions_app", "Message").objects.filter(overheard=True)
    # Pinning a memory moves its version on, and leaves the time of its text as it was.
    of_this_text = Q(version=F("memory__version")) | Exists(
        overheard.filter(pk=OuterRef("message_id"), created_at=OuterRef("memory__observed_at"))
    )
    sources = apps.get_model("memories", "Source").objects.filter(
        of_this_text, message_id__in=overheard.values("pk")
    )
    memories = apps.get_model("memories", "Memory").objects
    memories.filter(pk__in=sources.values("memory")).update(said_openly=True)


class Migration(migrations.Migration):
    dependencies = [
        ("memories", "0002_who_is_listening"),
        ("sessions_app", "0002_who_is_listening"),
    ]

    operations = [migrations.RunPython(find_what_was_said_openly, migrations.RunPython.noop)]
