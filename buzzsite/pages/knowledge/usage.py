"""The chart of how long memories have gone unused."""

from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from memories.models import Memory

AGES = {1: "Under a day", 7: "1–7 days", 30: "7–30 days", 60: "30–60 days"}


@dataclass(frozen=True)
class Bar:
    label: str
    count: int
    percent: int
    stale: bool


def idle_chart(memories: QuerySet[Memory]) -> list[Bar]:
    """The last bar begins where archiving does."""
    stale_days, now = settings.STALE_DAYS, timezone.now()
    labels = {days: label for days, label in AGES.items() if days < stale_days}
    labels[stale_days] = f"{max(labels, default=0)}–{stale_days} days"
    within = {
        f"within_{days}": Count("pk", filter=Q(last_used_at__gt=now - timedelta(days=days)))
        for days in labels
    }
    totals = list(memories.aggregate(**within, all=Count("pk")).values())
    counts = [total - before for before, total in zip([0, *totals], totals, strict=False)]
    names, most = [*labels.values(), f"Over {stale_days} days"], max(*counts, 1)
    return [
        Bar(name, count, count and max(2, 100 * count // most), stale=name == names[-1])
        for name, count in zip(names, counts, strict=True)
    ]
