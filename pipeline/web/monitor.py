"""The Prometheus metrics."""

from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Counter, Histogram, Metric, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4
from prometheus_client.registry import Collector
from starlette.responses import Response

from pipeline.db.store.figures import links_by_kind
from pipeline.db.store.runs import Run, now
from pipeline.db.store.status import HEALTHY
from pipeline.model import DedupError, Kind
from pipeline.web.service import Service

PREFIX = "gather_dedup"
PASS_BUCKETS = (0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000, 3000)
FROM_STATUS = {
    "rows_waiting": ("waiting", "New rows that no pass has published."),
    "oldest_wait_seconds": ("longest_wait_seconds", "The longest that any of them can have waited."),
    "articles": ("articles", "Articles in the results."),
    "duplicates": ("duplicates", "Articles that hide behind an original."),
    "groups": ("groups", "Groups of two or more."),
    "not_compared": ("not_compared", "Articles whose status is not ok."),
}


class Monitor(Collector):
    def __init__(self, service: Service) -> None:
        self._service, self._registry = service, CollectorRegistry()
        self._registry.register(self)
        ProcessCollector(PREFIX, registry=self._registry)
        self._passes = Histogram(
            f"{PREFIX}_pass_seconds", "Passes that succeeded.", buckets=PASS_BUCKETS, registry=self._registry
        )
        self._failures = Counter(f"{PREFIX}_pass_failures", "Passes that failed.", registry=self._registry)
        self._requests = Histogram(
            f"{PREFIX}_request_seconds", "Requests.", ["route", "status"], registry=self._registry
        )

    def note_pass(self, run: Run | None) -> None:
        if run:
            self._passes.observe(((run.finished_at or now()) - run.started_at).total_seconds())
        else:
            self._failures.inc()

    def note_request(self, route: str, status: int, seconds: float) -> None:
        self._requests.labels(route, status).observe(seconds)

    def response(self) -> Response:
        return Response(generate_latest(self._registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    def collect(self) -> Iterator[Metric]:
        try:
            with self._service.read() as reader:
                counts, status = self._service.remembered(links_by_kind, reader), self._service.dedup.status()
        except DedupError:
            counts, status = {}, {}
        yield GaugeMetricFamily(f"{PREFIX}_readable", "1 if the results can be read.", bool(status))
        yield GaugeMetricFamily(f"{PREFIX}_healthy", "1 if /healthz says ok.", status.get("health") == HEALTHY)
        if status:
            for name, (field, meaning) in FROM_STATUS.items():
                yield GaugeMetricFamily(f"{PREFIX}_{name}", meaning, status[field])
            links = GaugeMetricFamily(f"{PREFIX}_links", "Links, by kind.", labels=["kind"])
            for kind in Kind:
                if kind is not Kind.DIFFERENT:
                    links.add_metric([kind.value], counts.get(kind, 0))
            yield links
