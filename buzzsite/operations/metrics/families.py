"""What a scrape reports. docs/monitoring.md describes each metric."""

import logging
from collections.abc import Iterator
from itertools import accumulate

from django.db import Error
from django.db.models import Count, Min, Q, Sum
from django.utils import timezone
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from buzzsite.operations.metrics.latency import BOUNDS, tally
from memories.embedding import vectors
from memories.embedding.embedder import current_embedder
from memories.models import Activity, Heartbeat, Reason, Verb
from sessions_app.learning import queue
from sessions_app.recall.backlog import unembedded

logger = logging.getLogger(__name__)

COUNTED = {
    Verb.EVICTED: ("evictions", "Memories archived to make room under a cap."),
    Verb.ARCHIVED: ("stale_archivals", "Memories archived as unused."),
    Verb.FAILED: ("learning_failures", "Failures to learn, as the activity log has them."),
    Verb.LEARNED: ("memories_learned", "Memories learned from messages."),
}


class Families(Collector):
    def collect(self) -> Iterator[Metric]:
        yield _requests()
        yield _gauge("embedder_up", "This process has the embedder.", bool(current_embedder()))
        try:
            stored = [*_backlog(), *_events()]
        except Error as error:
            logger.error("The metrics could not read the database: %s", error)
            stored = []
        yield _gauge("database_up", "The database can be read.", bool(stored))
        yield from stored


def _requests() -> Metric:
    family = HistogramMetricFamily(
        "buzzsite_request_duration_seconds",
        "Time until a response begins.",
        labels=["route", "method", "status"],
    )
    for labels, (*counts, seconds) in sorted(tally.of_all_processes().items()):
        buckets = list(zip(map(floatToGoString, BOUNDS), accumulate(counts), strict=True))
        family.add_metric(labels, buckets, seconds)
    return family


def _backlog() -> Iterator[Metric]:
    yield _gauge("worker_up", "A worker is consuming.", Heartbeat.is_alive("worker"))
    waiting = queue.waiting()
    summary = waiting.aggregate(count=Count("pk"), oldest=Min("received_at"))
    backlog = GaugeMetricFamily("buzzsite_backlog", "Records that wait.", labels=["work"])
    backlog.add_metric(["learn"], summary["count"])
    backlog.add_metric(["embed_memories"], vectors.backlog())
    backlog.add_metric(["embed_messages"], unembedded().count())
    yield backlog
    age = (timezone.now() - summary["oldest"]).total_seconds() if summary["oldest"] else 0
    yield _gauge("learning_delay_seconds", "The age of the oldest waiting message.", age)
    failing = GaugeMetricFamily(
        "buzzsite_failing_messages", "Waiting messages whose last attempt failed.", labels=["cause"]
    )
    for code, count in waiting.exclude(failure="").values_list("failure").annotate(Count("pk")):
        failing.add_metric([code], count)
    yield failing


def _events() -> Iterator[Metric]:
    # The first release archived for age alone, and logged no reason.
    not_for_age = Q(verb=Verb.ARCHIVED) & ~Q(code__in=["", Reason.STALE])
    logged = Activity.objects.filter(verb__in=COUNTED).exclude(not_for_age).values_list("verb")
    totals = dict(logged.annotate(total=Sum("count")))
    for verb, (name, meaning) in COUNTED.items():
        yield CounterMetricFamily(f"buzzsite_{name}", meaning, value=totals.get(verb, 0))


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"buzzsite_{name}", meaning, value=float(value))
