"""/metrics. The figures come from the store, so every web process gives the same."""

import time
from collections.abc import Callable, Iterator

from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from ls_consensus.service.database import StoreError
from ls_consensus.service.status import Status
from ls_consensus.service.store import Store

_GAUGES: dict[str, tuple[str, Callable[[Status], float | None]]] = {
    "queue_depth": ("Tasks and events waiting to be looked at.", lambda status: status.waiting),
    "lag_seconds": ("How long the project has been behind.", lambda status: status.lag(time.time())),
    "last_sync_timestamp_seconds": ("When it was last up to date.", lambda status: status.last_sync),
    "last_error_timestamp_seconds": ("When it last had an error.", lambda status: status.last_error_at),
    "failing": (
        "1 while an error or an outage lasts.",
        lambda status: status.failing or status.outage(time.time()) is not None,
    ),
    "prefill_leak": ("1 while pre-fill would show our prediction.", lambda status: status.leaking),
    "tasks": ("Tasks in the mirror.", lambda status: status.tasks),
}


class _Projects(Collector):
    def __init__(self, store: Store) -> None:
        self._store = store

    def collect(self) -> Iterator[Metric]:
        try:
            statuses, failure, usable = self._store.statuses(), self._store.server_error(), True
        except StoreError:
            statuses, failure, usable = {}, None, False
        yield GaugeMetricFamily("ls_consensus_store_up", "1 if the store can be read.", usable)
        yield GaugeMetricFamily(
            "ls_consensus_server_failing", "1 while the server's projects cannot be listed.", bool(failure)
        )
        yield GaugeMetricFamily("ls_consensus_projects", "Connected projects.", len(statuses))
        for name, (help, measure) in _GAUGES.items():
            gauge = GaugeMetricFamily(f"ls_consensus_{name}", help, labels=["project"])
            for project, status in statuses.items():
                if (value := measure(status)) is not None:
                    gauge.add_metric([str(project)], value)
            yield gauge
        errors = CounterMetricFamily(
            "ls_consensus_errors", "Errors since the worker started.", labels=["project"]
        )
        writes = CounterMetricFamily(
            "ls_consensus_writes", "What the worker wrote.", labels=["project", "what"]
        )
        for project, status in statuses.items():
            errors.add_metric([str(project)], status.errors)
            for what, number in status.written.items():
                writes.add_metric([str(project), what.replace(" ", "_")], number)
        yield from (errors, writes)


def render_metrics(store: Store) -> bytes:
    registry = CollectorRegistry()
    registry.register(_Projects(store))
    return generate_latest(registry)
